//! Builds ELF, Mach-O and PE files from the text that `tests/cases/README.md` describes. They have
//! all the tables that a loader reads, and no code.

/// One architecture's lines, as words.
struct Description<'t>(Vec<Vec<&'t str>>);

pub fn build(text: &str) -> Vec<u8> {
    let lines: Vec<Vec<&str>> =
        text.lines().map(|line| line.split_whitespace().collect()).collect();
    let lines: Vec<_> = lines.into_iter().filter(|words| !words.is_empty()).collect();
    let slices: Vec<_> = lines
        .chunk_by(|_, next| next[0] != "mach-o")
        .map(|lines| Description(lines.to_vec()))
        .collect();
    let mut bytes = match (lines[0][0], &slices[..]) {
        ("elf", [only]) => elf(only),
        ("pe", [only]) => pe(only),
        ("mach-o", [only]) => mach_o(only),
        ("mach-o", several) => universal(several),
        _ => panic!("no such format: {text}"),
    };
    bytes.truncate(bytes.len() - Description(lines).number("cut") as usize);
    bytes
}

impl<'t> Description<'t> {
    fn all(&self, key: &str) -> Vec<&'t str> {
        self.0
            .iter()
            .filter(|words| words[0] == key)
            .flat_map(|words| words[1..].to_vec())
            .collect()
    }

    fn number(&self, key: &str) -> u64 {
        self.all(key).first().map_or(0, |number| number.parse().unwrap())
    }

    /// Of the numbers for x86, x86-64, ARM64, ARM and a GPU, the one for its processor.
    fn machine(&self, numbers: [u64; 5]) -> u64 {
        numbers[["x86", "x86-64", "arm64", "arm", "gpu"]
            .iter()
            .position(|name| *name == self.0[0][1])
            .unwrap()]
    }

    /// Of the numbers for a library, a program and an object file, the one for it.
    fn role(&self, numbers: [u64; 3]) -> u64 {
        numbers[["library", "program", "object"]
            .iter()
            .position(|name| *name == self.0[0][2])
            .unwrap()]
    }
}

/// Little-endian. Each method returns where it began to write.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn end(&self) -> u64 {
        self.0.len() as u64
    }

    fn raw(&mut self, bytes: &[u8]) -> u64 {
        self.0.extend(bytes);
        self.end() - bytes.len() as u64
    }

    fn zeros(&mut self, count: u64) -> u64 {
        self.raw(&vec![0; count as usize])
    }

    fn string(&mut self, text: &str) -> u64 {
        self.raw(format!("{text}\0").as_bytes())
    }

    /// `widths` has a digit for each value.
    fn fields(&mut self, widths: &str, values: &[u64]) -> u64 {
        assert_eq!(widths.len(), values.len());
        let field =
            |(width, value): (u8, &u64)| value.to_le_bytes()[..usize::from(width - b'0')].to_vec();
        self.raw(&widths.bytes().zip(values).flat_map(field).collect::<Vec<_>>())
    }

    fn with_head(mut self, head: &Self) -> Vec<u8> {
        self.0[..head.0.len()].copy_from_slice(&head.0);
        self.0
    }
}

fn elf(text: &Description) -> Vec<u8> {
    const ADDRESS: u64 = 0x10000;
    let (mut file, mut strings, mut entries) = (Bytes::default(), Bytes(vec![0]), Vec::new());
    file.zeros(256);
    for (key, tag) in [("needs", 1), ("name", 14), ("rpath", 15), ("runpath", 29)] {
        entries.extend(text.all(key).iter().map(|name| [tag, strings.string(name)]));
    }

    let (unhashed, hashed) =
        (1 + text.all("imports").len() + text.all("weak").len(), text.all("exports").len());
    if text.all("hash") == ["sysv"] {
        entries.push([4, ADDRESS + file.fields("44", &[0, (unhashed + hashed) as u64])]);
    } else {
        let bucket = if hashed > 0 { unhashed as u64 } else { 0 };
        entries.push([
            0x6fff_fef5,
            ADDRESS + file.fields("444484", &[1, unhashed as u64, 1, 0, 0, bucket]),
        ]);
        for index in 1..=hashed {
            file.fields("4", &[u64::from(index == hashed)]);
        }
    }
    entries.push([6, ADDRESS + file.zeros(24)]);
    for (key, binding, section) in [("imports", 0x10, 0), ("weak", 0x20, 0), ("exports", 0x10, 1)] {
        for name in text.all(key) {
            file.fields("411288", &[strings.string(name), binding, 0, section, 0, 0]);
        }
    }
    let versions = text.all("version");
    entries.extend((!versions.is_empty()).then(|| [0x6fff_fffe, ADDRESS + file.end()]));
    for (index, pair) in versions.chunks(2).enumerate() {
        let next = if 2 * (index + 1) < versions.len() { 32 } else { 0 };
        file.fields("22444", &[1, 1, strings.string(pair[0]), 16, next]);
        file.fields("42244", &[0, 0, 2, strings.string(pair[1]), 0]);
    }
    file.zeros(text.number("padding"));
    entries.extend([[5, ADDRESS + file.raw(&strings.0)], [0, 0]]);
    file.zeros(text.number("padding"));
    let dynamic = file.fields(&"88".repeat(entries.len()), &entries.concat());
    let (loaded, debug) = (file.end(), text.number("debug"));
    file.zeros(debug);
    let sections = if debug > 0 {
        file.fields("4488884488", &[0, 1, 0, 0, loaded, debug, 0, 0, 1, 0])
    } else {
        0
    };

    let mut segments = vec![
        [1, 4, 0, ADDRESS, 0, loaded, loaded, 0],
        [2, 4, dynamic, 0, 0, loaded - dynamic, 0, 0],
    ];
    match text.all("stack")[..] {
        ["unstated"] => {}
        ref stack => {
            segments.push([0x6474_e551, 6 + u64::from(stack == ["executable"]), 0, 0, 0, 0, 0, 0])
        }
    }
    let mut head = Bytes(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec());
    head.fields(
        "2248884",
        &[text.role([3, 2, 1]), text.machine([3, 62, 183, 40, 190]), 1, 0, 64, sections, 0],
    );
    head.fields("222222", &[64, 56, segments.len() as u64, 64, u64::from(debug > 0), 0]);
    head.fields(&"44888888".repeat(segments.len()), &segments.concat());
    file.with_head(&head)
}

const MACH_O_MACHINES: [u64; 5] = [7, 0x0100_0007, 0x0100_000c, 12, 0];

fn mach_o(text: &Description) -> Vec<u8> {
    let (mut file, mut commands, mut count) = (Bytes::default(), Bytes::default(), 0);
    let mut command = |kind: u64, widths: &str, values: &[u64], name: &str| {
        let mut body = Bytes::default();
        body.fields(widths, values);
        body.raw(name.as_bytes());
        body.zeros(if name.is_empty() { 0 } else { 8 - body.end() % 8 });
        commands.fields("44", &[kind, 8 + body.end()]);
        commands.raw(&body.0);
        count += 1;
    };
    for (key, kind) in [("name", 0xd), ("needs", 0xc), ("optional", 0x8000_0018)] {
        text.all(key).iter().for_each(|name| command(kind, "4444", &[24, 0, 0, 0], name));
    }
    text.all("rpath").iter().for_each(|path| command(0x8000_001c, "4", &[12], path));
    for version in text.all("macos") {
        let (major, minor) = version.split_once('.').unwrap();
        let packed = major.parse::<u64>().unwrap() << 16 | minor.parse::<u64>().unwrap() << 8;
        match major {
            "10" => command(0x24, "44", &[packed, 0], ""),
            _ => command(0x32, "4444", &[1, packed, 0, 0], ""),
        }
    }
    file.zeros(1024 + text.number("padding"));

    // The exports are in the trie alone, as after `strip`, each on an edge from its root.
    let exports = text.all("exports");
    let leaf = 2 + exports.iter().map(|name| name.len() as u64 + 4).sum::<u64>();
    let trie = file.fields("11", &[0, exports.len() as u64]);
    for (index, name) in exports.iter().enumerate() {
        let offset = leaf + 4 * index as u64;
        file.string(&format!("_{name}"));
        file.fields("11", &[offset & 0x7f | 0x80, offset >> 7]);
    }
    file.raw(&[2, 0, 0, 0].repeat(exports.len()));
    command(0x8000_0033, "44", &[trie, file.end() - trie], "");

    let (symbols, mut strings) = (file.end(), Bytes(vec![0]));
    for (key, flags) in [("imports", 0), ("weak", 0x40)] {
        for name in text.all(key) {
            file.fields("41128", &[strings.string(&format!("_{name}")), 1, 0, flags, 0]);
        }
    }
    command(
        2,
        "4444",
        &[symbols, (file.end() - symbols) / 16, file.raw(&strings.0), strings.end()],
        "",
    );
    file.zeros(text.number("debug"));
    for (name, size) in [(b"__TEXT\0\0", file.end()), (b"__DWARF\0", text.number("debug"))] {
        command(
            0x19,
            "8888884444",
            &[u64::from_le_bytes(*name), 0, 0, size, 0, size, 0, 0, 0, 0],
            "",
        );
    }

    let (mut head, machine) = (Bytes::default(), text.machine(MACH_O_MACHINES));
    head.fields(
        "44444444",
        &[0xfeed_facf, machine, 0, text.role([6, 2, 1]), count, commands.end(), 0, 0],
    );
    head.raw(&commands.0);
    file.with_head(&head)
}

fn universal(slices: &[Description]) -> Vec<u8> {
    let (mut file, mut table) = (Bytes(vec![0; 128]), vec![0xcafe_babe, slices.len() as u64]);
    for slice in slices {
        let start = file.raw(&mach_o(slice));
        table.extend([slice.machine(MACH_O_MACHINES), 0, start, file.end() - start, 0]);
    }
    file.with_head(&Bytes(table.iter().flat_map(|word| (*word as u32).to_be_bytes()).collect()))
}

/// Its addresses are its offsets, plus `SHIFT`.
fn pe(text: &Description) -> Vec<u8> {
    const HEAD: u64 = 512;
    const SHIFT: u64 = 0x1000;
    let is_64 = text.0[0][1] != "x86";
    let (mut file, mut directories) = (Bytes(vec![0; HEAD as usize]), [[0, 0]; 16]);

    let exports: Vec<u64> =
        text.all("exports").iter().map(|name| SHIFT + file.string(name)).collect();
    let names = SHIFT + file.fields(&"4".repeat(exports.len()), &exports);
    file.zeros(text.number("padding"));
    directories[0] =
        [SHIFT + file.fields("8884444", &[0, 0, 0, exports.len() as u64, 0, names, 0]), 40];

    let mut symbols: Vec<u64> = text
        .all("imports")
        .iter()
        .map(|name| SHIFT + file.string(&format!("\0\0{name}")))
        .collect();
    symbols.push(0);
    let list = SHIFT + file.fields(&if is_64 { "8" } else { "4" }.repeat(symbols.len()), &symbols);
    for (key, directory, place, width) in [("needs", 1, 3, 5), ("optional", 13, 1, 8)] {
        let libraries: Vec<u64> =
            text.all(key).iter().map(|name| SHIFT + file.string(name)).collect();
        directories[directory] = [SHIFT + file.end(), 4 * width * (libraries.len() as u64 + 1)];
        for name in libraries {
            let mut entry = vec![list; width as usize];
            entry[place] = name;
            file.fields(&"4".repeat(entry.len()), &entry);
        }
        file.zeros(4 * width);
    }
    if !text.all("runtime").is_empty() {
        directories[14] = [SHIFT + HEAD, 72];
    }
    let (size, debug) = (file.end() - HEAD, text.number("debug"));
    file.zeros(debug);

    let (magic, optional_size) = if is_64 { (0x20b, 240) } else { (0x10b, 224) };
    let mut head = Bytes([&b"MZ"[..], &[0; 58], &[64, 0, 0, 0], b"PE\0\0"].concat());
    let machine = text.machine([0x14c, 0x8664, 0xaa64, 0x1c4, 0]);
    head.fields(
        "22444222",
        &[machine, 2, 0, 0, 0, optional_size, text.role([0x2000, 0, 0]), magic],
    );
    head.zeros(optional_size - 134);
    head.fields("4", &[16]);
    head.fields(&"44".repeat(16), &directories.concat());
    for (name, start, size, flags) in
        [(b".rdata\0\0", HEAD, size, 0), (b"/4\0\0\0\0\0\0", HEAD + size, debug, 0x0200_0000)]
    {
        head.raw(name);
        head.fields("4444844", &[size, SHIFT + start, size, start, 0, 0, flags]);
    }
    file.with_head(&head)
}
