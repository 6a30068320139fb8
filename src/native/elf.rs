//! ELF: Linux, Android and the BSDs. As for a loader, the segments count and not the sections.

use object::read::elf::{Dyn, FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{Endianness, U32, elf};

use super::binary::{Architecture, Condition, Needed, Role, Slice, SymbolVersion};
use super::names::{Purpose, WantedNames};
use super::window::Window;

const MOST_DYNAMIC_ENTRIES: u64 = 1 << 14;
const MOST_VERSIONS: usize = 1 << 12;

pub fn read(file: &mut Window<'_>) -> Option<Slice> {
    Elf::<elf::FileHeader64<Endianness>>::read(file)
        .or_else(|| Elf::<elf::FileHeader32<Endianness>>::read(file))
}

struct Elf<H: FileHeader> {
    header: H,
    endian: Endianness,
    segments: Vec<H::ProgramHeader>,
    dynamic: Vec<H::Dyn>,
}

impl<H: FileHeader<Endian = Endianness>> Elf<H> {
    fn read(file: &mut Window<'_>) -> Option<Slice> {
        let header = *H::parse(file.bytes(0, size_of::<H>() as u64)?).ok()?;
        let endian = header.endian().ok()?;
        let segments = file.table(header.e_phoff(endian).into(), header.e_phnum(endian).into());
        let has_segments = segments.is_some();
        let mut elf =
            Self { header, endian, segments: segments.unwrap_or_default(), dynamic: Vec::new() };
        let mut slice = Slice { architecture: elf.architecture(), ..Slice::default() };

        // patchelf appends to a file, which leaves the sections before the dynamic entries.
        let dynamic =
            elf.segment(elf::PT_DYNAMIC).map_or((0, 0), |segment| segment.file_range(endian));
        let early_debug_size =
            (dynamic.0 > header.e_shoff(endian).into()).then(|| elf.debug_size(file));
        let is_held = |(start, size)| file.holds(start, size);
        if !has_segments || !elf.loaded().all(|segment| is_held(segment.file_range(endian))) {
            slice.condition = Condition::Truncated;
        } else if elf
            .read_dynamic(file, dynamic)
            .and_then(|()| elf.read_names(file, &mut slice))
            .is_none()
        {
            slice.condition = Condition::Unread;
        }
        slice.debug_size = early_debug_size.unwrap_or_else(|| elf.debug_size(file));
        slice.role = elf.role();
        slice.has_executable_stack = match elf.segment(elf::PT_GNU_STACK) {
            Some(stack) => stack.p_flags(endian).contains(elf::PF_X),
            // What glibc assumes on these processors of a file that does not say.
            None => {
                dynamic.1 > 0
                    && matches!(slice.architecture, Architecture::X86 | Architecture::X86_64)
            }
        };
        Some(slice)
    }

    fn segment(&self, kind: elf::ProgramType) -> Option<&H::ProgramHeader> {
        self.segments.iter().find(|segment| segment.p_type(self.endian) == kind)
    }

    fn loaded(&self) -> impl Iterator<Item = &H::ProgramHeader> {
        self.segments.iter().filter(|segment| segment.p_type(self.endian) == elf::PT_LOAD)
    }

    fn read_dynamic(&mut self, file: &mut Window<'_>, (start, size): (u64, u64)) -> Option<()> {
        let count = size / size_of::<H::Dyn>() as u64;
        let entries = file.table::<H::Dyn>(start, count.min(MOST_DYNAMIC_ENTRIES))?.into_iter();
        self.dynamic =
            entries.take_while(|entry| entry.d_tag(self.endian) != elf::DT_NULL).collect();
        ((self.dynamic.len() as u64) < MOST_DYNAMIC_ENTRIES).then_some(())
    }

    fn values(&self, tag: elf::DynamicTag) -> impl Iterator<Item = u64> {
        let tagged = self.dynamic.iter().filter(move |entry| entry.d_tag(self.endian) == tag);
        tagged.map(|entry| entry.val(self.endian))
    }

    fn has(&self, tag: elf::DynamicTag) -> bool {
        self.values(tag).next().is_some()
    }

    /// Where in the file the table is whose address an entry gives.
    fn locate(&self, tag: elf::DynamicTag) -> Option<u64> {
        let address = self.values(tag).next()?;
        self.loaded().find_map(|segment| {
            let (start, size) = segment.file_range(self.endian);
            let within = address.checked_sub(segment.p_vaddr(self.endian).into())?;
            start.checked_add(within).filter(|_| within < size)
        })
    }

    fn read_names(&self, file: &mut Window<'_>, slice: &mut Slice) -> Option<()> {
        if !self.has(elf::DT_STRTAB) {
            return Some(());
        }
        slice.has_runpath = self.has(elf::DT_RUNPATH);
        let path_tag = if slice.has_runpath { elf::DT_RUNPATH } else { elf::DT_RPATH };
        let offsets = |tag| self.values(tag).map(|offset| offset as u32);

        let mut wanted = WantedNames::default();
        self.want_symbols(file, &mut wanted)?;
        let versions = self.versions(file)?;
        let tagged = [elf::DT_NEEDED, elf::DT_SONAME, path_tag].into_iter().flat_map(offsets);
        for offset in tagged.chain(versions.iter().flatten().copied()) {
            wanted.add(offset, Purpose::Other)?;
        }
        let mut names = wanted.read(file, self.locate(elf::DT_STRTAB)?, b"", slice)?;

        for offset in offsets(elf::DT_NEEDED) {
            slice.needed.push(Needed { name: names.copy(offset)?, is_optional: false });
        }
        for offset in offsets(path_tag) {
            slice.search_paths.extend(
                names.copy(offset)?.split(':').filter(|path| !path.is_empty()).map(str::to_owned),
            );
        }
        for [library, name] in versions {
            let (library, name) = (names.copy(library)?, names.copy(name)?);
            slice.symbol_versions.push(SymbolVersion { library, name });
        }
        slice.own_name = offsets(elf::DT_SONAME).next().and_then(|offset| names.copy(offset));
        Some(())
    }

    fn want_symbols(&self, file: &mut Window<'_>, wanted: &mut WantedNames) -> Option<()> {
        if !self.has(elf::DT_SYMTAB) {
            return Some(());
        }
        let table = self.locate(elf::DT_SYMTAB)?;
        for index in 1..self.symbol_count(file)? {
            let symbol: H::Sym = file.record(table, index)?;
            let purpose = match symbol.is_undefined(self.endian) {
                _ if symbol.is_local() => continue,
                true if symbol.is_weak() => continue,
                true => Purpose::Import,
                false => Purpose::Export,
            };
            wanted.add(symbol.st_name(self.endian), purpose)?;
        }
        Some(())
    }

    /// Only the hash tables tell: GNU's by where the chain of its last bucket ends.
    fn symbol_count(&self, file: &mut Window<'_>) -> Option<u64> {
        let mut word = |table, index| {
            file.record::<U32<Endianness>>(table, index)
                .map(|word| u64::from(word.get(self.endian)))
        };
        let Some(table) = self.locate(elf::DT_GNU_HASH) else {
            // The words of this table are twice as wide on s390x.
            let is_wide = self.architecture() == Architecture::S390x;
            return word(self.locate(elf::DT_HASH)?, if is_wide { 3 } else { 1 });
        };
        let (bucket_count, first_hashed) = (word(table, 0)?, word(table, 1)?);
        let buckets = 4 + word(table, 2)? * if self.header.is_class_64() { 2 } else { 1 };
        let mut last = 0;
        for bucket in 0..bucket_count {
            last = last.max(word(table, buckets + bucket)?);
        }
        if last == 0 || last < first_hashed {
            return Some(first_hashed);
        }
        while word(table, buckets + bucket_count + last - first_hashed)? & 1 == 0 {
            last += 1;
        }
        Some(last + 1)
    }

    /// The offsets of the library's and the version's name, for each version that must be there.
    fn versions(&self, file: &mut Window<'_>) -> Option<Vec<[u32; 2]>> {
        let (endian, mut versions) = (self.endian, Vec::new());
        let mut next =
            if self.has(elf::DT_VERNEED) { Some(self.locate(elf::DT_VERNEED)?) } else { None };
        let after = |offset: u64, step: u32| (step != 0).then(|| offset + u64::from(step));
        let mut spare = 0..MOST_VERSIONS;
        while let Some(offset) = next {
            let library: elf::Verneed<Endianness> = file.value(offset)?;
            let mut next_version = after(offset, library.vn_aux.get(endian));
            while let Some(offset) = next_version {
                spare.next()?;
                let version: elf::Vernaux<Endianness> = file.value(offset)?;
                if !version.vna_flags.get(endian).contains(elf::VER_FLG_WEAK) {
                    versions.push([library.vn_file.get(endian), version.vna_name.get(endian)]);
                }
                next_version = after(offset, version.vna_next.get(endian));
            }
            next = after(offset, library.vn_next.get(endian));
        }
        Some(versions)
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

    fn role(&self) -> Role {
        const FLAG_PIE: u64 = 0x0800_0000;
        // A position-independent executable has the same file type as a library.
        let is_program = self.values(elf::DT_FLAGS_1).any(|flags| flags & FLAG_PIE != 0)
            || (self.segment(elf::PT_INTERP).is_some() && !self.has(elf::DT_SONAME));
        match self.header.e_type(self.endian) {
            elf::ET_DYN if !is_program => Role::Library,
            elf::ET_DYN | elf::ET_EXEC => Role::Executable,
            _ => Role::Other,
        }
    }

    /// Of the program data that is never loaded, all but a few hundred bytes of comments is debug
    /// information.
    fn debug_size(&self, file: &mut Window<'_>) -> u64 {
        const COMMENTS_SIZE: u64 = 4096;
        let (start, count) = (self.header.e_shoff(self.endian), self.header.e_shnum(self.endian));
        let sections = file.table::<H::SectionHeader>(start.into(), count.into());
        let unloaded = sections.into_iter().flatten().filter(|section| {
            section.sh_type(self.endian) == elf::SHT_PROGBITS
                && !section.sh_flags(self.endian).contains(elf::SHF_ALLOC)
        });
        let size = unloaded
            .map(|section| section.sh_size(self.endian).into())
            .fold(0, u64::saturating_add);
        if size > COMMENTS_SIZE { size } else { 0 }
    }
}
