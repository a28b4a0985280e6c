use super::shapes::{SHAPES, TokenShape};
use super::*;

/// A made-up body for a token. Tokens are put together here, so that no file holds one.
fn body(alphabet: Alphabet, length: usize) -> String {
    let characters =
        "q7Zk2mPx9Lw4Rt8Vb3Nc6Hd1Js5Fg0Ya7Ue2Io".chars().filter(|c| alphabet.has(*c as u8));
    characters.cycle().take(length).collect()
}

fn random(length: usize) -> String {
    body(Alphabet::Alphanumeric, length)
}

#[test]
fn each_shape_is_masked_whole_within_its_lengths() {
    for TokenShape(_, prefixes, alphabet, lengths) in SHAPES {
        for (prefix, length) in
            prefixes.iter().flat_map(|p| [(p, *lengths.start()), (p, *lengths.end())])
        {
            let line = format!("- used `{prefix}{}`.\n", body(*alphabet, length));
            assert_eq!(mask_text(&line), "- used `[secret]`.\n", "{prefix} {length}");
        }
        let endless = format!("{}{}", prefixes[0], body(*alphabet, 20_000));
        assert!(scan(endless.as_bytes()).is_empty(), "{}", prefixes[0]);
    }
}

#[test]
fn a_token_is_found_after_an_escape_or_a_name() {
    for lead in
        ["ok\\n", "ok\\r\\n", "token%3D", "token%253D", "a\\u003d", "\x1b[1;31m", "acme-", "键："]
    {
        assert_eq!(mask_text(&format!("{lead}ghp_{}\"", random(36))), format!("{lead}[secret]\""));
    }
}

#[test]
fn the_newer_forms_of_a_providers_key_are_found() {
    for token in [
        format!("AQ.Ab{}", random(48)),
        format!("AGE-SECRET-KEY-PQ-1{}", body(Alphabet::Capitals, 58)),
        format!("sk_org_live_{}", random(40)),
        format!("npms_{}", random(36)),
        format!("1//{}", random(43)),
        format!("ATCT{}", random(188)),
        format!("lin_oauth_{}", random(64)),
        format!("hf_oauth_{}.{}", random(40), random(40)),
        format!("rubygems_{}", body(Alphabet::Hex, 32)),
    ] {
        assert_eq!(mask_text(&format!("used {token}.")), "used [secret].");
    }
}

#[test]
fn a_random_value_is_known_by_its_name() {
    for (before, after) in [
        ("API_KEY=", " ok"),
        ("\"SecretAccessKey\": \"", "\""),
        ("{\\\"clientSecret\\\":\\\"", "\\\"}"),
        ("x\\napiKey%3D", "&a=b"),
        ("**Access token:** `", "`"),
        ("AccountName=a;AccountKey=", ";"),
        ("-H 'Authorization: Bearer ", "'"),
        ("Authorization: Basic ", ""),
        ("pg://app:", "@db/x"),
    ] {
        assert_eq!(
            mask_text(&format!("{before}{}{after}", random(40))),
            format!("{before}[secret]{after}")
        );
    }
}

#[test]
fn a_private_key_is_masked_whole() {
    let line = random(64);
    for (kind, inside) in [
        ("RSA PRIVATE KEY", format!("{line}\nab==")),
        ("PGP PRIVATE KEY BLOCK", format!("Version: 2\nComment: mine\n\n{line}\nab==\n=q7Zk")),
    ] {
        let masked =
            mask_text(&format!("a\n-----BEGIN {kind}-----\n{inside}\n-----END {kind}-----\nb\n"));
        assert_eq!(
            masked.replace("[secret]", "").split_whitespace().collect::<Vec<_>>(),
            ["a", "b"]
        );
    }
}

#[test]
fn everyday_text_is_no_secret() {
    for text in [
        "branch sk-learn-upgrade-to-the-new-pipeline-api-2026",
        "set GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "AKIAIOSFODNN7EXAMPLE is the key in the manual",
        "regions ASIAPACIFICSOUTHEAST2 and ASIAPACIFICSOUTHEAST",
        "postgres://postgres:postgres@localhost:5432/app",
        "http://localhost:8080?email=a@b.com",
        "token: 3b18e512dba79e4c8300dd08aeb37f8e728b8dad",
        "auth_token: test_refreshTokenIsRotatedAfter30Days",
        "secret: projects/oven-42/secrets/BellSigningKey/versions/3",
        "Authorization: Bearer eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9...",
        "Bearer tokens/refresh-handling-v2-for-the-mobile-app",
        "see FAQ.Answers-for-the-people-who-run-the-build-pipeline",
        "npm_config_registry_for_the_whole_build_pipeline",
        "the file starts with -----BEGIN RSA PRIVATE KEY-----\nsee src/components/settings/keys",
        &format!("-----BEGIN PRIVATE KEY-----YOURS-----END PRIVATE KEY-----\nsheet {}", random(44)),
        &format!("primer ATAT{}", "GATTACAC".repeat(20)),
        &format!("nextPageToken: {}", random(40)),
        &format!("ghp_{} scratch:allow-secret", random(36)),
    ] {
        assert!(scan(text.as_bytes()).is_empty(), "{text}");
    }
}
