use super::{installed, missing, read};

const FILES: &str = "src/acme/__init__.py src/acme/a.json src/acme/sub/__init__.py src/acme/old/__init__.py src/b.py";

#[test]
fn the_three_configurations_say_the_same() {
    for document in [
        (
            "setup.py",
            "from setuptools import *\nsetup(packages=find_packages('src', exclude=['*.old']), package_dir={'': 'src'}, py_modules=['b'], package_data={'': ['*.json']})",
        ),
        (
            "setup.cfg",
            "[options]\npackages = find:\npackage_dir =\n  = src\npy_modules = b\n[options.packages.find]\nwhere = src\nexclude =\n  # unfinished\n  *.old\n[options.package_data]\n* = *.json\n",
        ),
        (
            "pyproject.toml",
            "[tool.setuptools]\npackage-dir.'' = 'src'\npy-modules = ['b']\npackages.find = {where = ['src'], exclude = ['*.old']}\npackage-data.acme = ['*.json']",
        ),
    ] {
        let recipe = read(&[("pyproject.toml", ""), document], FILES);
        let expected = "acme/__init__.py acme/a.json acme/sub/__init__.py b.py";
        assert_eq!(installed(&recipe.installs), expected, "{}", document.0);
        assert_eq!(installed(&recipe.excluded), "acme/old/__init__.py", "{}", document.0);
        assert_eq!(missing(&recipe), "");
    }
}

#[test]
fn an_unlisted_subpackage_is_overlooked_unless_it_ships_as_data() {
    let setup = "setup(packages=['acme', 'acme.old'], package_dir={'acme': 'src/acme'})";
    let recipe = read(&[("setup.py", setup)], FILES);
    assert_eq!(installed(&recipe.overlooked), "acme/a.json acme/sub/__init__.py");
    let setup = setup.replace(')', ", include_package_data=True)");
    assert_eq!(installed(&read(&[("setup.py", &setup)], FILES).overlooked), "");
}

#[test]
fn declared_files_must_be_shipped() {
    for (arguments, expected) in [
        ("packages=['acme', 'gone', 'gone.too']", "gone"),
        ("py_modules=['gone', 'acme']", "gone.py?"),
        ("scripts=['bin/acme']", "bin/acme"),
        ("scripts=['bin/acme'], cmdclass={'build': Own}", "bin/acme?"),
        ("scripts=['bin/acme'], cmdclass={'test': Own}", "bin/acme"),
        ("data_files=[('share', ['acme.1'])]", "acme.1"),
        ("ext_modules=[Extension('a', ['a.c']), Extension('b', sources=['acme/b.c'])]", "a.c"),
        ("ext_modules=[Extension('a', ['a.c'], optional=True)]", "a.c?"),
    ] {
        let setup = format!("setup({arguments})");
        let recipe = read(&[("setup.py", &setup)], "PKG-INFO acme/__init__.py acme/b.c");
        assert_eq!(missing(&recipe), expected, "{arguments}");
    }
}

#[test]
fn directives_need_their_files() {
    for (metadata, expected) in [
        ("version = attr: acme.__version__", ""),
        ("version = attr: acme.about.VERSION", "acme/about.py"),
        ("version = file: VERSION", "VERSION"),
        ("[nosetests]\nattr = !slow\n[options.extras_require]\nfile = python-magic", ""),
        ("long_description = file: README.md, NEWS.md", "NEWS.md?"),
    ] {
        let cfg = format!("[metadata]\r\n{metadata}\r\n");
        let recipe =
            read(&[("setup.py", "setup()"), ("setup.cfg", &cfg)], "acme/__init__.py README.md");
        assert_eq!(missing(&recipe), expected, "{metadata}");
    }
}

#[test]
fn entry_points_come_in_every_form() {
    for document in [
        ("setup.py", "setup(entry_points={'console_scripts': ['a = acme:main']})"),
        ("setup.py", "setup(entry_points={'console_scripts': 'a=acme:main'})"),
        ("setup.py", "setup(entry_points='''\n  [console_scripts]\n  a=acme:main\n''')"),
        ("setup.cfg", "[options.entry_points]\nconsole_scripts =\n  a = acme:main\n"),
    ] {
        let recipe = read(&[document], "");
        let [point] = &recipe.entry_points[..] else { panic!("{document:?}") };
        assert!(point.is_script() && point.value == "acme:main" && point.member == document.0);
    }
}

#[test]
fn requirements_are_known_only_when_all_are() {
    let count = |setup| read(&[("setup.py", setup)], "").requires.map(|all| all.len());
    assert_eq!(count("setup(name='acme')"), Some(0));
    assert_eq!(
        count("setup(install_requires=['a'], extras_require={':os_name==\"nt\"': 'b'})"),
        Some(2)
    );
    assert_eq!(count("r = ['a']\nif old:\n  r.append('b')\nsetup(install_requires=r)"), None);
    assert_eq!(count("setup(**options)"), None);
}

#[test]
fn the_manifest_withholds_what_its_last_word_excludes() {
    let manifest = "graft a\nprune a/old # unfinished\nglobal-exclude *.psd\n\
        recursive-exclude b *.txt *.csv\ninclude b/keep.txt\n";
    let files = "a/x.json a/x.psd a/old/y.json b/c/z.txt b/keep.txt";
    let recipe = read(&[("setup.py", "setup()"), ("MANIFEST.in", manifest)], files);
    assert_eq!(recipe.withheld, ["a/old/y.json", "a/x.psd", "b/c/z.txt"]);
}

#[test]
fn a_search_tells_where_packages_and_modules_are() {
    let files = "a/m.py a/space/x/__init__.py b/space/y/__init__.py";
    for (options, expected) in [
        ("packages.find.where = ['a']\npy-modules = ['m']", "m.py space/x/__init__.py"),
        (
            "packages.find = { where = ['a', 'b'], include = ['space.*'] }",
            "space/x/__init__.py space/y/__init__.py",
        ),
        (
            "packages = ['p', 'q']\npackage-dir = { p = 'a/space/x', q = 'a/space/x' }",
            "p/__init__.py q/__init__.py",
        ),
    ] {
        let recipe = read(&[("pyproject.toml", &format!("[tool.setuptools]\n{options}"))], files);
        assert_eq!(installed(&recipe.installs), expected, "{options}");
        assert_eq!(missing(&recipe), "", "{options}");
    }
}

#[test]
fn excluded_data_is_matched_across_folders() {
    for packages in ["", "packages = ['acme']"] {
        let text = format!("[tool.setuptools]\n{packages}\nexclude-package-data.acme = ['*.csv']");
        let recipe = read(&[("pyproject.toml", &text)], "acme/__init__.py acme/a.csv acme/b/c.csv");
        assert_eq!(installed(&recipe.excluded), "acme/a.csv acme/b/c.csv", "{packages}");
    }
}

#[test]
fn a_line_of_the_manifest_may_go_on_in_the_next() {
    let manifest = "exclude a/x.json \\\n  # why\n  a/y.json\n";
    let recipe = read(&[("setup.py", "setup()"), ("MANIFEST.in", manifest)], "a/x.json a/y.json");
    assert_eq!(recipe.withheld, ["a/x.json", "a/y.json"]);
}

#[test]
fn discovery_refuses_several_top_level_names() {
    for (setup, files, expected) in [
        ("setup()", "a/x.py b/x.json", "packages"),
        ("setup()", "a.py b.py", "py-modules"),
        ("setup()", "a/x.py b.py c.py tests/x.py _b/x.py a-b/x.py", ""),
        ("setup()", "src/x.py a/x.py b/x.py", ""),
        ("setup(py_modules=[])", "a/x.py b/x.py", ""),
        ("setup(ext_modules=[])", "a/x.py b/x.py", ""),
        ("setup(setup_requires=['plugin'])", "a/x.py b/x.py", "packages?"),
    ] {
        assert_eq!(missing(&read(&[("setup.py", setup)], files)), expected, "{setup} {files}");
    }
}
