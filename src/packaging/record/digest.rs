//! The hash column of RECORD.

use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::Digest as Hasher;

use crate::member::Sha256;
use crate::packaging::defect::RowFault;

/// The algorithms that Python guarantees and that are at least as strong as SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    Sha256,
    Sha384,
    Sha512,
    Sha3_256,
    Sha3_384,
    Sha3_512,
    Blake2b,
    Blake2s,
}

impl Algorithm {
    /// With the length of its digests in bytes.
    fn named(name: &str) -> Option<(Self, usize)> {
        Some(match name {
            "sha256" => (Self::Sha256, 32),
            "sha384" => (Self::Sha384, 48),
            "sha512" => (Self::Sha512, 64),
            "sha3_256" => (Self::Sha3_256, 32),
            "sha3_384" => (Self::Sha3_384, 48),
            "sha3_512" => (Self::Sha3_512, 64),
            "blake2b" => (Self::Blake2b, 64),
            "blake2s" => (Self::Blake2s, 32),
            _ => return None,
        })
    }

    pub fn digest(self, reader: &mut dyn Read) -> io::Result<Vec<u8>> {
        match self {
            Self::Sha256 => hash::<sha2::Sha256>(reader),
            Self::Sha384 => hash::<sha2::Sha384>(reader),
            Self::Sha512 => hash::<sha2::Sha512>(reader),
            Self::Sha3_256 => hash::<sha3::Sha3_256>(reader),
            Self::Sha3_384 => hash::<sha3::Sha3_384>(reader),
            Self::Sha3_512 => hash::<sha3::Sha3_512>(reader),
            Self::Blake2b => hash::<blake2::Blake2b512>(reader),
            Self::Blake2s => hash::<blake2::Blake2s256>(reader),
        }
    }
}

fn hash<H: Hasher>(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut hasher = H::new();
    let mut buffer = [0; 16 * 1024];
    loop {
        match reader.read(&mut buffer) {
            Ok(0) => return Ok(hasher.finalize().to_vec()),
            Ok(count) => hasher.update(&buffer[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Digest {
    Absent,
    /// Already reported, and impossible to verify.
    Unusable,
    /// Nearly all are these, so they are held inline.
    Sha256(Sha256),
    Other(Algorithm, Box<[u8]>),
}

impl Digest {
    /// A digest in the wrong encoding is decoded all the same, so that it can be verified.
    pub fn parse(column: &str) -> (Self, Option<RowFault>) {
        if column.is_empty() {
            return (Self::Absent, None);
        }
        let unusable = |fault| (Self::Unusable, Some(fault));
        let Some((name, text)) = column.split_once('=').filter(|(_, text)| !text.is_empty()) else {
            return unusable(RowFault::HashSyntax);
        };
        let Some((algorithm, length)) = Algorithm::named(name) else {
            return unusable(match name {
                "md5" | "sha1" | "sha224" | "sha3_224" => RowFault::WeakAlgorithm(name.into()),
                _ => RowFault::UnknownAlgorithm(name.into()),
            });
        };
        let Some((bytes, misspelling)) = decode(text, length) else {
            return unusable(RowFault::MalformedDigest(name.into()));
        };
        let digest = match Sha256::try_from(bytes.as_slice()) {
            Ok(bytes) if algorithm == Algorithm::Sha256 => Self::Sha256(bytes),
            _ => Self::Other(algorithm, bytes.into()),
        };
        (digest, misspelling)
    }
}

fn decode(text: &str, length: usize) -> Option<(Vec<u8>, Option<RowFault>)> {
    if text.len() == 2 * length {
        let digit = |byte: u8| u8::try_from(char::from(byte).to_digit(16)?).ok();
        let pairs = text.as_bytes().chunks_exact(2);
        let bytes = pairs.map(|pair| Some(digit(pair[0])? << 4 | digit(pair[1])?));
        return Some((bytes.collect::<Option<_>>()?, Some(RowFault::Hexadecimal)));
    }
    let (bytes, misspelling) = match URL_SAFE_NO_PAD.decode(text) {
        Ok(bytes) => (bytes, None),
        Err(_) => {
            let repaired = text.trim_end_matches('=').replace('+', "-").replace('/', "_");
            let how =
                if text.ends_with('=') { RowFault::PaddedBase64 } else { RowFault::StandardBase64 };
            (URL_SAFE_NO_PAD.decode(repaired).ok()?, Some(how))
        }
    };
    (bytes.len() == length).then_some((bytes, misspelling))
}
