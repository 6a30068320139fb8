//! Inflates a gzip file. `flate2` either stops silently after the first member or fails on
//! padding after the last, so the members are taken one at a time.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

use crate::archive::fatal::{Corruption, Fatal, Truncation};
use crate::archive::faults::{Detail, Fault, Report};

pub const MAGIC: &[u8] = b"\x1f\x8b";

pub struct Gunzip<R> {
    /// `None` after the last member.
    member: Option<GzDecoder<R>>,
    is_past_first: bool,
    has_later_data: bool,
    trailing: Option<Fault>,
    /// Kept here because `tar` and visitors may swallow or reword the error that they are given.
    failure: Option<Fatal>,
}

impl<R: BufRead> Gunzip<R> {
    pub fn new(input: R) -> Self {
        Self {
            member: Some(GzDecoder::new(input)),
            is_past_first: false,
            has_later_data: false,
            trailing: None,
            failure: None,
        }
    }

    pub fn finish(self, report: &mut Report) -> Result<(), Fatal> {
        for fault in
            self.has_later_data.then_some(Fault::SeveralMembers).into_iter().chain(self.trailing)
        {
            report.archive(fault, Detail::None);
        }
        self.failure.map_or(Ok(()), Err)
    }

    fn inflate(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let written = member.read(output)?;
            if written > 0 || output.is_empty() {
                self.has_later_data |= self.is_past_first && !is_zero(&output[..written]);
                return Ok(written);
            }
            if let Some(finished) = self.member.take() {
                self.start_next(finished.into_inner())?;
            }
        }
        Ok(0)
    }

    fn start_next(&mut self, mut input: R) -> io::Result<()> {
        self.is_past_first = true;
        loop {
            let rest = input.fill_buf()?;
            match rest.iter().take_while(|byte| **byte == 0).count() {
                0 if rest.is_empty() => {}
                0 if rest[0] == MAGIC[0] => self.member = Some(GzDecoder::new(input)),
                0 if rest.starts_with(b"PK") => self.trailing = Some(Fault::AlsoZip),
                0 => self.trailing = Some(Fault::TarTrailingBytes),
                padding => {
                    input.consume(padding);
                    continue;
                }
            }
            return Ok(());
        }
    }
}

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if self.failure.is_none() {
            self.failure = Some(match self.inflate(output) {
                Ok(written) => return Ok(written),
                Err(error) if error.raw_os_error().is_some() => {
                    Fatal::Unreadable(error.to_string())
                }
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    Fatal::Truncated(Truncation::Gzip)
                }
                Err(_) => Fatal::Corrupt(Corruption::Gzip),
            });
        }
        Err(io::ErrorKind::InvalidData.into())
    }
}

pub fn is_zero(bytes: &[u8]) -> bool {
    // Unlike `all`, a fold is vectorized.
    bytes.iter().fold(0, |bits, byte| bits | byte) == 0
}
