//! ELF: Linux, Android and the BSDs.

use std::ops::Range;

use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionHeader};
use object::{Endianness, elf};

use super::binary::{Architecture, BinaryFormat, Libc, Native, Role};
use super::excerpts::{Excerpts, span, table};

const GLIBC_NAME: &[u8] = b"libc.so.6\0";
const MUSL_NAME: &[u8] = b"libc.musl-";
pub const LIBC_NAMES: [&[u8]; 2] = [GLIBC_NAME, MUSL_NAME];

type Header32 = elf::FileHeader32<Endianness>;
type Header64 = elf::FileHeader64<Endianness>;

/// Where the tables are that `describe` reads beyond the head.
pub fn ranges(head: &[u8]) -> Vec<Range<u64>> {
    let wide = Elf::<Header64>::parse(head).map(|elf| [elf.sections(), elf.dynamic()]);
    let narrow = || Elf::<Header32>::parse(head).map(|elf| [elf.sections(), elf.dynamic()]);
    wide.or_else(narrow).map_or_else(Vec::new, Vec::from)
}

pub fn describe(excerpts: &Excerpts) -> Option<Native> {
    let wide = Elf::<Header64>::parse(&excerpts.head).map(|elf| elf.describe(excerpts));
    wide.or_else(|| Elf::<Header32>::parse(&excerpts.head).map(|elf| elf.describe(excerpts)))
}

struct Elf<'a, H: FileHeader> {
    header: &'a H,
    endian: Endianness,
    segments: &'a [H::ProgramHeader],
}

impl<'a, H: FileHeader<Endian = Endianness>> Elf<'a, H> {
    fn parse(head: &'a [u8]) -> Option<Self> {
        let header = H::parse(head).ok()?;
        let endian = header.endian().ok()?;
        Some(Self { header, endian, segments: header.program_headers(endian, head).unwrap_or(&[]) })
    }

    fn segments_of(&self, kind: elf::ProgramType) -> impl Iterator<Item = &H::ProgramHeader> {
        self.segments.iter().filter(move |segment| segment.p_type(self.endian) == kind)
    }

    fn sections(&self) -> Range<u64> {
        let size = usize::from(self.header.e_shnum(self.endian)) * size_of::<H::SectionHeader>();
        span(self.header.e_shoff(self.endian).into(), size as u64)
    }

    fn dynamic(&self) -> Range<u64> {
        let segment = self.segments_of(elf::PT_DYNAMIC).next();
        let (start, size) = segment.map_or((0, 0), |segment| segment.file_range(self.endian));
        span(start, size)
    }

    fn describe(&self, excerpts: &Excerpts) -> Native {
        let dynamic: &[H::Dyn] = table(excerpts.get(&self.dynamic()));
        Native {
            libc: self.libc(dynamic, excerpts),
            debug_size: self.debug_size(table(excerpts.get(&self.sections()))),
            ..Native::new(BinaryFormat::Elf, vec![self.architecture()], self.role(dynamic))
        }
    }

    fn values(&self, dynamic: &[H::Dyn], tag: elf::DynamicTag) -> impl Iterator<Item = u64> {
        let tagged = dynamic.iter().filter(move |entry| entry.d_tag(self.endian) == tag);
        tagged.map(|entry| entry.val(self.endian))
    }

    fn architecture(&self) -> Architecture {
        match (self.header.e_machine(self.endian), self.header.is_class_64(), self.endian) {
            (elf::EM_386, ..) => Architecture::X86,
            (elf::EM_X86_64, ..) => Architecture::X86_64,
            (elf::EM_ARM, ..) => Architecture::Arm,
            (elf::EM_AARCH64, ..) => Architecture::Arm64,
            (elf::EM_PPC, ..) => Architecture::PowerPc,
            (elf::EM_PPC64, _, Endianness::Big) => Architecture::PowerPc64,
            (elf::EM_PPC64, _, Endianness::Little) => Architecture::PowerPc64Le,
            (elf::EM_S390, true, _) => Architecture::S390x,
            (elf::EM_RISCV, true, _) => Architecture::RiscV64,
            (elf::EM_LOONGARCH, true, _) => Architecture::LoongArch64,
            _ => Architecture::Other,
        }
    }

    fn role(&self, dynamic: &[H::Dyn]) -> Role {
        const FLAG_PIE: u64 = 0x0800_0000;
        // A position-independent executable has the same file type as a library.
        let is_program = self.values(dynamic, elf::DT_FLAGS_1).any(|flags| flags & FLAG_PIE != 0)
            || (self.segments_of(elf::PT_INTERP).next().is_some()
                && self.values(dynamic, elf::DT_SONAME).next().is_none());
        match self.header.e_type(self.endian) {
            elf::ET_DYN if !is_program => Role::Library,
            elf::ET_DYN | elf::ET_EXEC => Role::Executable,
            _ => Role::Other,
        }
    }

    /// The string table streams past before the entries that point into it. So the offsets of
    /// the two names were noted, and a name counts only if a `DT_NEEDED` entry points at it.
    fn libc(&self, dynamic: &[H::Dyn], excerpts: &Excerpts) -> Option<Libc> {
        let address = self.values(dynamic, elf::DT_STRTAB).next()?;
        let strings = self.segments_of(elf::PT_LOAD).find_map(|segment| {
            let (start, size) = segment.file_range(self.endian);
            let within = address.checked_sub(segment.p_vaddr(self.endian).into())?;
            start.checked_add(within).filter(|_| within < size)
        })?;
        self.values(dynamic, elf::DT_NEEDED).find_map(|index| {
            let offset = strings.checked_add(index)?;
            [(GLIBC_NAME, Libc::Glibc), (MUSL_NAME, Libc::Musl)].into_iter().find_map(
                |(name, libc)| excerpts.offsets_of(name).contains(&offset).then_some(libc),
            )
        })
    }

    /// Section names stream past too early as well. But of the program data that is never
    /// loaded, all but a few hundred bytes of comments is debug information.
    fn debug_size(&self, sections: &[H::SectionHeader]) -> u64 {
        const COMMENTS_SIZE: u64 = 4096;
        let unloaded = sections.iter().filter(|section| {
            section.sh_type(self.endian) == elf::SHT_PROGBITS
                && !section.sh_flags(self.endian).contains(elf::SHF_ALLOC)
        });
        let size = unloaded
            .map(|section| section.sh_size(self.endian).into())
            .fold(0, u64::saturating_add);
        if size > COMMENTS_SIZE { size } else { 0 }
    }
}
