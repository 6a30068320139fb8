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

#[test]
fn each_shape_of_credential_is_masked() {
    for (text, masked) in [
        ("a @ git+https://ci:f00ba4@host/p.git@v1", "a @ git+https://ci:****@host/p.git@v1"),
        ("https://ci:f00@ba4@host/", "https://ci:****@host/"),
        ("https://ci:f00/ba4@host/", "https://ci:****@host/"),
        ("https://secret:@host/ https://f00ba4@host", "https://****@host/ https://****@host"),
        ("https://f00ba4:x-oauth-basic@host", "https://****@host"),
        (
            "https://h/a.zip?ref=1&private_token=abc#egg",
            "https://h/a.zip?ref=1&private_token=****#egg",
        ),
        (
            "import a; a.login(password='abc', user='b')",
            "import a; a.login(password='****', user='b')",
        ),
        (r#"{"api-key": "abc"}"#, r#"{"api-key": "****"}"#),
        ("environ['CI_TOKEN'] = 'f00ba4f00'", "environ['CI_TOKEN'] = '****'"),
        ("TWINE_PASSWORD=f00ba4f00 twine", "TWINE_PASSWORD=**** twine"),
        ("Authorization: Bearer f00ba4f00ba4f00ba4", "Authorization: Bearer ****"),
        ("é ghp_0123456789abcdefghij.", "é ****."),
    ] {
        assert_eq!(mask(text), masked);
        assert_eq!(mask(masked), masked);
    }
}

#[test]
fn innocent_text_is_not_masked() {
    for text in [
        "git+ssh://git@host:org/a.git@v1 https://host:8080/a@v1 https://[::1]:80/@a",
        "https://ada@host/a https://host?to=a@b file://C:/a@b http://localhost:port",
        "https://ci:${TOKEN}@host https://$USER:$PASS@host https://{user}:{password}@host",
        "ghp_import-2.1.0-py3-none-any.whl sk-learn-compatible-estimators hf_hub_download",
        "tiktoken==0.5.0rc1 get-token = oauth2client:main",
        "def f(token: Optional[str] = None, password=None, eos_token='</s>', key='name')",
        "login(token=oauth2token(), password=args.password); token = 'identifier'",
        "Basic authentication; password: 'Enter it here'",
    ] {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn what_the_process_was_given_is_found_in_any_shape() {
    let mut known = known::Known::default();
    for (name, value) in [
        ("TWINE_PASSWORD", "Correct Horse"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("CACHE_KEY", "linux-3.11"),
        ("PIP_INDEX_URL", "htps//ci:f00%2Fba4f00@host/simple"),
        ("UV_INDEX", "corp=https://host/Ab12Cd34Ef/python-packages/simple"),
    ] {
        known.add_variable(name, value);
    }
    let text =
        "Correct Horse, postgres, linux-3.11, f00/ba4f00, /Ab12Cd34Ef/python-packages, Ab12Cd34Ef";
    let found = Vec::from_iter(known.find(text).into_iter().map(|place| &text[place]));
    assert_eq!(found, ["Correct Horse", "f00/ba4f00", "Ab12Cd34Ef"]);
}

#[test]
fn no_cut_leaves_part_of_a_credential() {
    for text in ["https://ci:QQQQQQQ@host/a", "https://QQQQQQQ:@host", "a_token = 'QQQQQQQ' # é"] {
        for length in 0..=text.len() {
            assert!(!mask(prefix(text, length)).contains('Q'), "{text} at {length}");
        }
    }
}

proptest::proptest! {
    #[test]
    fn masked_json_has_the_masked_values(
        texts in proptest::collection::vec(r#"(https://|password=|[:@/"'\\\n é]|f00ba4){0,12}"#, 0..4)
    ) {
        let document = mask_json(&serde_json::to_string(&texts).unwrap()).unwrap();
        let masked = Vec::from_iter(texts.iter().map(|text| mask(text)));
        assert_eq!(serde_json::from_str::<Vec<String>>(&document).unwrap(), masked);
    }
}
