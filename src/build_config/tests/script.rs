use super::{installed, missing, read};

const PRELUDE: &str = "import io, os, sys, subprocess\nfrom os import path\n\
    from pathlib import Path\nfrom setuptools import setup, find_packages\n";

fn missed(script: &str) -> String {
    missing(&read(
        &[("setup.py", &format!("{PRELUDE}{script}"))],
        "acme/__init__.py HERE PKG-INFO helper.py",
    ))
}

#[test]
fn a_certain_read_is_found() {
    for script in [
        "open('GONE')",
        "with io.open('./GONE', 'rb') as f: pass",
        "from codecs import open\nopen('GONE', encoding='utf-8')",
        "here = path.abspath(path.dirname(__file__))\nopen(path.join(here, 'GONE'))",
        "open(os.path.dirname(os.path.realpath(__file__)) + '/GONE')",
        "(Path(__file__).resolve().parent / 'GONE').read_text()",
        "Path(__file__).parents[0].joinpath('GONE').open()",
        "Path(__file__).with_name('GONE').read_bytes()",
        "name = 'GO'\nopen(f'{name}NE'); open('%sNE' % name); open('{}NE'.format(name))",
        "def read(*parts, **kw):\n  return io.open(path.join(*parts), encoding=kw.get('e')).read()\nsetup(a=read('GONE'))",
        "def read(name='GONE'):\n  with open(name) as f:\n    return f.read()\nread()",
        "read = lambda name: open(name).read()\n'\\n'.join(read(n) for n in ['HERE', 'GONE'])",
        "for name in ('HERE', 'GONE'):\n  open(name)",
        "def main():\n  open('GONE')\nif __name__ == '__main__':\n  main()",
        "[line for line in open('GONE') if line]",
        "if a:\n  open('GONE')\nelif b:\n  open('HERE'); open('GONE')\nelse:\n  io.open('GONE')",
        "text = open('GONE') if a else io.open('GONE')",
        "try:\n  convert(open('GONE'))\nexcept Exception:\n  open('GONE')",
        "try:\n  import Cython\nexcept ImportError:\n  open('GONE')",
        "try:\n  open('GONE')\nexcept UnicodeDecodeError:\n  pass",
        "if sys.argv[-1] == 'publish':\n  os.system('twine upload')\n  sys.exit()\nopen('GONE')",
        "os.chdir(path.normpath(path.join(path.abspath(__file__), os.pardir)))\nopen('GONE')",
    ] {
        assert_eq!(missed(script), "GONE", "{script}");
    }
    assert_eq!(missed("(Path(__file__).parent.parent / 'HERE').read_text()"), "../HERE");
}

#[test]
fn an_uncertain_read_is_not_reported() {
    for script in [
        "open('HERE'); open('/etc/os-release'); open(name); open(path.join(home, 'GONE'))",
        "try:\n  open('GONE')\nexcept OSError:\n  pass",
        "try:\n  import tomllib\nexcept ImportError:\n  open('GONE')",
        "if a:\n  open('GONE')\nelif b:\n  open('GONE')",
        "if a:\n  open('GONE')\nelse:\n  open('HERE')",
        "if path.exists('GONE'):\n  open('GONE')",
        "if not Path('GONE').is_file():\n  fetch()\nopen('GONE')",
        "def read(n):\n  if skip:\n    return ''\n  return open(n).read()\nread('GONE')",
        "def unused():\n  open('GONE')\nclass Command:\n  def run(self): open('GONE')",
        "text = open('GONE').read() if docs else ''; docs and open('GONE')",
        "with suppress(OSError):\n  open('GONE')",
        "open('GONE', 'w').write('')\nopen('GONE')",
        "name = 'GONE'\nif other:\n  name = 'HERE'\nopen(name)",
        "for n in ['HERE', 'GONE']:\n  if open(n).read():\n    break",
        "os.chdir('acme')\nopen('__init__.py')",
        "name = 'GONE'\ndef fix():\n  global name\n  name = 'HERE'\nfix()\nopen(name)",
        "from webbrowser import open\nopen('GONE')",
    ] {
        assert_eq!(missed(script), "", "{script}");
    }
}

#[test]
fn a_program_that_ran_first_may_have_made_the_file() {
    assert_eq!(missed("subprocess.run(['make'])\nopen('GONE')"), "GONE?");
    assert_eq!(missed("import helper\nhelper.generate()\nopen('GONE')"), "GONE?");
}

#[test]
fn its_own_modules_must_be_shipped() {
    assert_eq!(missed("import acme, helper"), "");
    assert_eq!(missed("from acme.about import VERSION"), "acme/about.py");
    assert_eq!(missed("import versioneer"), "versioneer.py");
    assert_eq!(missing(&read(&[("setup.py", "import acme")], "")), "acme");
    let required = ("pyproject.toml", "build-system.requires = ['versioneer[toml]']");
    assert_eq!(missing(&read(&[("setup.py", "import versioneer"), required], "")), "");
}

#[test]
fn arguments_are_followed_through_variables_and_changes() {
    let script = "NAME = 'a'\nlisted = [NAME]\noptions = dict(packages=listed)\n\
        listed += ['b']\nlisted.append(NAME + '.c')\noptions['py_modules'] = ['m']\nsetup(**options)";
    let recipe = read(&[("setup.py", script)], "a/x.py a/c/x.py b/x.py m.py acme/__init__.py");
    assert_eq!(installed(&recipe.installs), "a/c/x.py a/x.py b/x.py m.py");
    for change in ["if x: listed.append('b')", "extend(listed)", "listed.remove('a')"] {
        let script = format!("listed = ['a']\n{change}\nsetup(packages=listed)");
        assert!(!read(&[("setup.py", &script)], "a/x.py b/x.py").layout_known, "{change}");
    }
}

#[test]
fn runaway_scripts_end_without_a_verdict() {
    for script in [
        "def f():\n  f(); f()\nf()".to_owned(),
        "f = lambda: [f(), f()]\nf()".to_owned(),
        format!("a = 'x'\nb = [a]\n{}open(a)", "a = a + a\nb = b + b\n".repeat(100)),
        "a = []\na.append(a)\nsetup(entry_points=a)".to_owned(),
    ] {
        assert_eq!(missed(&script), "");
    }
}

#[test]
fn a_script_that_does_not_parse_is_not_passed_in_silence() {
    assert_eq!(missed("print 'building'"), "setup.py?");
}

#[test]
fn other_modules_must_come_from_a_build_requirement() {
    const LEGACY: &str = "requires = ['setuptools']";
    const MODERN: &str = "build-backend = 'setuptools.build_meta'";
    for (system, script, expected) in [
        (LEGACY, "import numpy", "numpy"),
        (LEGACY, "import gone", "gone"),
        (LEGACY, "import __future__, packaging, distutils, helper", ""),
        (LEGACY, "import pkg_resources", "pkg_resources"),
        (LEGACY, "try:\n  import numpy\nexcept ImportError:\n  sys.exit('no')", "numpy"),
        (LEGACY, "try:\n  import numpy\nexcept ImportError:\n  numpy = None", ""),
        (LEGACY, "Distribution().fetch_build_eggs(['numpy'])\nimport numpy", ""),
        (LEGACY, "os.system('pip install numpy')\nimport numpy", "numpy?"),
        (LEGACY, "sys.path.insert(0, 'tools')\nimport deep", ""),
        ("requires = ['setuptools<80']", "import pkg_resources", ""),
        ("requires = ['oldest-supported-numpy', 'cython']", "import numpy, Cython.Build", ""),
        ("requires = ['scipy']", "import numpy", "numpy?"),
        (MODERN, "import helper", "helper"),
        (MODERN, "sys.path.append('.')\nimport helper", ""),
    ] {
        let (system, script) = (format!("[build-system]\n{system}"), format!("{PRELUDE}{script}"));
        let documents = [("pyproject.toml", &*system), ("setup.py", &*script)];
        let recipe = read(&documents, "PKG-INFO helper.py tools/deep.py");
        assert_eq!(missing(&recipe), expected, "{system}\n{script}");
    }
}
