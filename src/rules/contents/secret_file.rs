use super::is_aside;
use crate::credentials::{Secret, SecretKind, has_token, has_url_login};
use crate::findings::Problem;
use crate::known;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::packaging::clip;
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "secret-file",
    default: Level::Error,
    summary: "Credentials shipped by accident",
    explanation: "\
A file of credentials is in the artifact: a `.pypirc`, `.env`, `.netrc`, `.npmrc` or cloud \
credentials file with a password or token in it, a private key, or a checkout's `.git/config`, \
where CI systems keep their tokens. Uploads are mirrored within minutes, so deleting a release does \
not take a secret back. So is a password or token in the metadata, such as in the URL of a \
requirement, which an index shows to everyone. The report gives the line's number and never its text.

Templates such as `.env.example`, placeholders, references to variables, certificates and keys \
with no body pass, as do the keys and fixtures of tests and examples. Any other credential under \
tests, examples or docs is a warning, and so is a `.env` whose values do not look secret. Only \
files with such names are read; source code is not searched.

Exclude the file in the build configuration. If the artifact has left your machine, revoke the \
credential too. A baseline never accepts a finding of this rule.",
    needs: ReadPlan::SECRETS,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    for (member, content) in dist.artifact.files() {
        report.extend(content.secret.as_ref().and_then(|secret| judge(dist, &member.path, secret)));
    }
    let Some(metadata) = dist.metadata() else { return };
    for field in metadata.fields() {
        let is_url = ["Project-URL", "Home-page", "Download-URL"].iter().any(|it| field.is(it));
        let is_secret = match field.is("Requires-Dist") {
            false if !is_url => has_token(&field.value),
            is_download => has_url_login(&field.value, is_download),
        };
        report.extend(is_secret.then(|| in_metadata(&field.name, &metadata.member, field.line)));
    }
    // An older sdist has its requirements in a file of their own.
    if metadata.requires_member != metadata.member {
        let secret = metadata.requires.iter().filter(|it| has_url_login(&it.text, true));
        let member = &metadata.requires_member;
        report.extend(secret.map(|it| in_metadata("Requires-Dist", member, it.line)));
    }
}

fn in_metadata(field: &str, member: &str, line: u32) -> Problem {
    let field = clip(field);
    let problem =
        Problem::new(&field, format!("`{field}` in the metadata holds a password or token")).help(
            "take it out of the project's metadata, and revoke it if the artifact was shared",
        );
    Problem { line: Some(line), ..problem.member(member) }
}

fn judge(dist: &Distribution, path: &str, secret: &Secret) -> Option<Problem> {
    const REVOKE: &str =
        "exclude it from the build, and revoke the credential if the artifact was shared";
    let is_for_show = is_aside(dist, path) || known::is_named_as_made_up(dist.name(), path);
    let (complaint, help) = match secret.kind {
        SecretKind::PrivateKey | SecretKind::Settings if is_for_show => return None,
        _ if known::is_fixture(dist.name(), path) => return None,
        SecretKind::PrivateKey => ("holds a private key", REVOKE),
        SecretKind::Password => ("holds a password or token", REVOKE),
        SecretKind::GitConfig => (
            "is a checkout's configuration, which can hold tokens and private addresses",
            "exclude the `.git` folder from the build",
        ),
        SecretKind::Settings => (
            "holds one machine's settings, which may be secret",
            "exclude it from the build, or rename it `.env.example` if it is a template",
        ),
    };
    let problem = Problem::new(path, format!("`{path}` {complaint}")).member(path).help(help);
    // The line has no excerpt, since that would print the secret.
    let problem = Problem { line: secret.line, ..problem };
    Some(problem.doubtful_if(is_for_show || secret.kind == SecretKind::Settings))
}
