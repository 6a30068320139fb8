use super::*;

fn key(body: &str, line_break: &str) -> String {
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} RSA PRIVATE KEY-----"));
    [&begin, body, &end].join(line_break)
}

fn secret(path: &str, text: &str) -> Option<(SecretKind, Option<u32>)> {
    let found =
        may_hold_secret(path, text.len() as u64).then(|| find_secret(path, text.as_bytes()));
    found.flatten().map(|secret| (secret.kind, secret.line))
}

#[test]
fn credentials_are_found_with_their_line() {
    use SecretKind::*;
    let body = "Abc123+/".repeat(8);
    for (path, text, kind, line) in [
        (".pypirc", "[pypi]\nusername = __token__\npassword = hunter2\n", Password, Some(3)),
        ("a/.env", "DEBUG=1\nexport API_KEY=\"f00ba4\" # live\n", Password, Some(2)),
        (".env.production", "DATABASE_URL=postgres://app:f00ba4@db/app", Password, Some(1)),
        ("prod.env", "CI=ghp_0123456789abcdefghij", Password, Some(1)),
        (".env", "# local\nDEBUG=1\nUSE_TOKEN=true\nPUBLIC_KEY=abc\n", Settings, Some(2)),
        (".netrc", "machine a login b password f00ba4", Password, Some(1)),
        (".npmrc", "//registry.example/:_authToken=f00ba4", Password, Some(1)),
        (".aws/credentials", "[default]\naws_secret_access_key = f00ba4", Password, Some(2)),
        (".git/config", "[http]\n\textraheader = AUTHORIZATION: basic f00ba4", Password, Some(2)),
        (".git/config", "[remote]\n\turl = ssh://git@host/a", GitConfig, None),
        ("id_rsa", &key(&body, "\r\n"), PrivateKey, Some(1)),
        (
            "service-account.json",
            &format!("{{\n\"key\": \"{}\"}}", key(&body, "\\n")),
            PrivateKey,
            Some(2),
        ),
    ] {
        assert_eq!(secret(path, text), Some((kind, line)), "{path}: {text}");
    }
}

#[test]
fn placeholders_references_and_templates_are_not_secrets() {
    for value in [
        "",
        "\"\"",
        "${TOKEN}",
        "$TOKEN",
        "%TOKEN%",
        "{{ token }}",
        "<token>",
        "changeme",
        "your-key",
        "***",
    ] {
        for path in [".env", ".pypirc"] {
            assert_eq!(
                secret(path, &format!("PASSWORD={value}\n# TOKEN=f00ba4\n")),
                None,
                "{value}"
            );
        }
    }
    for (path, text) in [
        (".env.example", "PASSWORD=f00ba4"),
        (".env.test", "DEBUG=1"),
        (".pypirc", "[pypi]\nusername = __token__\nrepository = https://user:${PASS}@host/"),
        ("settings.py", "PASSWORD = 'f00ba4'"),
        ("a.pem", &key("", "\n")),
        ("a.pem", &key("paste the key from the console here", "\n")),
        ("a.pem", &key(&"X".repeat(64), "\n")),
        ("a.pem", &key(&"Abc123+/".repeat(8), "\n").replace("RSA PRIVATE KEY", "CERTIFICATE")),
    ] {
        assert_eq!(secret(path, text), None, "{path}: {text}");
    }
}
