//! Tells a header that the sdist lost from one that Python, the system or the build provides.

use super::{Unit, Walk, outline};
use crate::build_config::build::Absence;
use crate::build_config::environment::lists;
use crate::build_config::node::Place;
use crate::build_config::paths::{clean, join};
use crate::member::{file_name, parent};

/// The stems of the headers of Python and of NumPy.
const PYTHON: &str = "abstract arrayobject arrayscalars ast boolobject bytearrayobject bytesobject \
    cellobject ceval classobject code codecs compile complexobject cstringio datetime descrobject \
    dictobject errcode eval fileobject floatobject frameobject funcobject genobject halffloat import \
    intobject iterobject listobject longintrepr longobject marshal memoryobject methodobject \
    modsupport moduleobject ndarrayobject ndarraytypes npy_3kcompat npy_common npy_math object \
    objimpl opcode osdefs patchlevel py_curses pybuffer pycapsule pyconfig pyctype pydebug pyerrors \
    pyexpat pyframe pyhash pylifecycle pymacro pymath pymem pyport pystate pystrtod python \
    python-ast pythonrun pythread pytime pytypedefs rangeobject setobject sliceobject stringobject \
    structmember structseq symtable sysmodule token traceback tupleobject typeslots ucnhash \
    ufuncobject unicodeobject warnings weakrefobject";

/// The C library, POSIX, compilers, and the usual parts of the Windows SDK.
const SYSTEM: &str = "alloca arm_acle arm_neon assert basetsd byteswap complex conio cpuid ctype \
    direct dirent dlfcn elf endian err errno execinfo fcntl features fenv float fnmatch getopt glob \
    grp iconv ifaddrs intrin inttypes io iso646 langinfo libgen limits link locale malloc math \
    memory mntent netdb omp paths poll process pthread pwd regex sched search semaphore setjmp \
    shellapi shlobj signal spawn stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string \
    strings syslog tchar termios tgmath threads time uchar ucontext unistd utime utmp utmpx wchar \
    wctype winbase wincrypt windef windows winerror winsock winsock2 ws2tcpip";

/// What Cython, yacc, lex and protoc add to a stem, and the ending of the file that they read.
const GENERATORS: [(&str, &str); 7] = [
    ("", "pyx"),
    ("_api", "pyx"),
    ("", "y"),
    (".tab", "y"),
    ("", "l"),
    (".pb", "proto"),
    (".grpc.pb", "proto"),
];

impl Walk<'_, '_> {
    /// `line` names the header in quotes.
    pub(super) fn need_header(&mut self, line: &str, place: &Place, unit: &Unit) {
        let Some(name) = outline::quoted(line).filter(|name| !name.starts_with('<')) else {
            return;
        };
        let name = &name.replace('\\', "/");
        let Some(beside) = clean(name).and_then(|_| clean(&join(parent(&place.member), name)))
        else {
            return;
        };
        // C++'s own headers have no ending.
        let Some((stem, _)) = file_name(name).rsplit_once('.') else { return };
        if self.find(name, &place.member, unit) || self.may_generate(name, unit) {
            return;
        }
        let is_named = unit.depends.contains(file_name(name)) || name.starts_with('.');
        if self.has_generator(stem) || (!is_named && is_provided(name, stem)) {
            return;
        }
        let is_own = is_named || self.has_kin(name, stem, &place.member, unit);
        let may_link = unit.links_elsewhere || self.toolchain.intervenes;
        let is_bare = !name.contains('/');
        // The SDKs of Windows and macOS have far more headers than are listed here.
        let has_no_other_source = !unit.searches_elsewhere && unit.condition.is_empty();
        let absence = match () {
            () if is_named => unit.absence,
            () if may_link && is_own => Absence::MayFail,
            () if may_link || !(is_own || is_bare) => return,
            () if is_own || has_no_other_source => unit.absence,
            () => Absence::MayFail,
        };
        let reader = format!("{}an extension's source includes", unit.condition);
        self.build.lacks(&beside, place, &reader, absence);
    }

    fn has_generator(&self, stem: &str) -> bool {
        GENERATORS.iter().any(|(suffix, ending)| {
            let input = stem.strip_suffix(suffix).map(|stem| format!("{stem}.{ending}"));
            // A wrapper's `cdef extern from "x.h"` in `x.pyx` is no header that Cython writes.
            let is_written = |path: &&str| {
                let text = self.build.documents.get(*path).map_or(&[][..], Vec::as_slice);
                memchr::memmem::find(text, format!("{stem}.h").as_bytes()).is_none()
            };
            let inputs = input.and_then(|name| self.by_name.get(name.as_str()));
            inputs.is_some_and(|paths| paths.first().is_some_and(is_written))
        })
    }

    /// Whether the sdist has the header's folder, or the source that goes with it.
    fn has_kin(&self, name: &str, stem: &str, from: &str, unit: &Unit) -> bool {
        if parent(name).is_empty() {
            let mut sources = ["c", "cc", "cpp", "cxx"].iter().map(|end| format!("{stem}.{end}"));
            return sources.any(|source| self.by_name.contains_key(source.as_str()));
        }
        let mut bases = unit.include_dirs.iter().map(String::as_str).chain([parent(from)]);
        bases.any(|base| self.build.has_folder(&join(base, parent(name))))
    }
}

fn is_provided(name: &str, stem: &str) -> bool {
    match name.split_once('/') {
        Some((folder, _)) => {
            matches!(folder, "cpython" | "internal" | "numpy" | "pybind11" | "sys")
        }
        None => {
            [PYTHON, SYSTEM].iter().any(|stems| lists(stems, &stem.to_ascii_lowercase()))
                || stem.starts_with("pycore_")
                || stem.ends_with("intrin")
        }
    }
}
