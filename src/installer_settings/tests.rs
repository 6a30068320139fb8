use super::InstallerKind::{Pip, Uv};
use super::*;

/// What an installer finds from the folder `work/app`.
fn read(
    installer: InstallerKind,
    files: &[(&str, &str)],
    variables: &[(&str, &str)],
) -> anyhow::Result<(InstallerSettings, tempfile::TempDir)> {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let machine = Machine {
        variables: variables.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        folder: root.path().join("work/app"),
        home: Some(root.path().join("home")),
        root: root.path().into(),
    };
    Ok((machine.settings(installer)?, root))
}

fn hosts<'a>(settings: &'a InstallerSettings, project: &str) -> Vec<&'a str> {
    let host = |index: Option<&'a Index>| index.map_or("default", |it| it.url.host_str().unwrap());
    settings.indexes_for(project).into_iter().map(host).collect()
}

fn login(settings: &InstallerSettings, url: &str) -> Option<String> {
    settings.login_for(&url.parse().unwrap()).map(|it| format!("{}:{}", it.user, it.password))
}

#[test]
fn with_no_settings_the_installer_has_its_default() {
    for installer in [Uv, Pip] {
        assert_eq!(hosts(&read(installer, &[], &[]).unwrap().0, "a"), ["default"]);
    }
}

#[cfg(unix)]
#[test]
fn pip_takes_variables_then_the_commands_section_then_the_nearest_file() {
    let files = [
        ("etc/pip.conf", "[install]\nextra_index_url =\n  https://a/\n  https://b/\ntarget = x"),
        (
            "home/.config/pip/pip.conf",
            "[global]\nindex-url: https://u:p%40@user/\nextra-index-url=https://c/",
        ),
        ("home/.netrc", "machine a login n password m\nmachine other login x password y"),
    ];
    let (settings, _root) = read(Pip, &files, &[("PIP_NO_DEPS", "1")]).unwrap();
    assert_eq!(hosts(&settings, "a"), ["a", "b", "user"]);
    let names = Vec::from_iter(settings.handover.variables.keys());
    assert_eq!(names, ["PIP_CONFIG_FILE", "PIP_EXTRA_INDEX_URL", "PIP_INDEX_URL"]);
    assert_eq!(login(&settings, "https://user/a.whl").unwrap(), "u:p@");
    assert_eq!(login(&settings, "https://a/").unwrap(), "n:m");
    assert_eq!(login(&settings, "http://user/"), None);

    let variables = [("PIP_INDEX_URL", "https://variable/"), ("PIP_CONFIG_FILE", "/dev/null")];
    assert_eq!(hosts(&read(Pip, &files, &variables).unwrap().0, "a"), ["variable"]);
}

#[cfg(unix)]
#[test]
fn uv_takes_variables_then_the_workspace_then_the_user() {
    let root = "[tool.uv]\nfind-links = ['wheels']\noverride-dependencies = ['a']
workspace.members = ['*']\npip.target = 'x'\npip.exclude-newer = '2020-01-01'
index = [{ url = 'https://root/', default = true }]";
    let member = "[tool.uv]\nindex-url = 'https://ignored/'\nsources.My_Lib.index = 'my-corp'
index = [{ name = 'my-corp', url = 'https://corp/', explicit = true }]";
    let user = "index = [{ url = 'https://user/' }, { url = 'https://weaker/', default = true }]";
    let files = [
        ("work/pyproject.toml", root),
        ("work/app/pyproject.toml", member),
        ("home/.config/uv/uv.toml", user),
    ];
    let variables = [
        ("UV_INDEX", "v=https://variable/"),
        ("UV_INDEX_MY_CORP_PASSWORD", "p"),
        ("UV_OVERRIDE", "x"),
    ];
    let (settings, root) = read(Uv, &files, &variables).unwrap();
    assert_eq!(hosts(&settings, "a"), ["variable", "user", "root"]);
    assert_eq!(hosts(&settings, "my-lib"), ["corp"]);
    assert_eq!(login(&settings, "https://corp/a").unwrap(), ":p");
    assert_eq!(settings.find_links, [root.path().join("work/wheels").to_str().unwrap()]);
    assert_eq!(settings.exclude_newer.as_deref(), Some("2020-01-01"));
    let Handover { variables, uv_toml } = &settings.handover;
    assert_eq!(Vec::from_iter(variables.keys()), ["UV_INDEX", "UV_INDEX_MY_CORP_PASSWORD"]);
    assert!(!["target", "override", "weaker"].iter().any(|it| uv_toml.to_string().contains(it)));

    assert_eq!(hosts(&read(Uv, &files, &[("UV_NO_CONFIG", "1")]).unwrap().0, "a"), ["default"]);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_is_named_and_not_quoted() {
    for (installer, file, text, named) in [
        (Pip, "etc/pip.conf", "index-url = hunter2", "pip.conf: line 1"),
        (Pip, "etc/pip.conf", "[global]\nindex-url = https://a:hunter2@[/", "`index-url`"),
        (Pip, "etc/pip.conf", "[global]\nindex-url = https//a:hunter2@b/", "`index-url`"),
        (Uv, "work/uv.toml", "\nindex-url = hunter2", "uv.toml: line 2"),
    ] {
        let error = format!("{:#}", read(installer, &[(file, text)], &[]).unwrap_err());
        assert!(error.contains(named) && !error.contains("hunter2"), "{error}");
    }
}
