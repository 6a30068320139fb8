//! The words for what is wrong with core metadata and requirements.

use crate::findings::Problem;
use crate::member::Kind;
use crate::packaging::defect::{MetadataFault, RequirementFault, ValueFault};
use crate::packaging::{clip, normalize};
use crate::words::listed;

const REBUILD: &str = "rebuild with a current build backend";

pub fn metadata(fault: &MetadataFault, file: &str) -> Problem {
    use MetadataFault::*;
    match fault {
        Lacks(fields) => {
            let first = fields.first().copied().unwrap_or(file);
            Problem::new(first, format!("`{file}` lacks {}", listed(fields))).help(REBUILD)
        }
        Repeated(field) => {
            Problem::new(*field, format!("`{field}` appears more than once")).help("keep one")
        }
        Value { field, value, fault } => field_value(field, value, fault),
        EndsEarly { at_stray_line, hidden } => {
            let cause = if *at_stray_line { "a line that is not a header" } else { "a blank line" };
            let effect = match hidden {
                Some(name) => format!("so Python's tools never see the `{name}` after it"),
                None => "so the rest is read as the description".into(),
            };
            Problem::new(file, format!("{cause} ends the headers of `{file}`, {effect}"))
                .help("remove the line break from the field before it, often `description` or `license`")
                .doubtful_if(hidden.is_none())
        }
        TooOldForWheel => {
            Problem::new("Metadata-Version", "a wheel's metadata must be version 1.1 or later")
                .help("upgrade the build backend")
                .doubtful()
        }
        LongRequiresPython(most) => {
            let message =
                format!("`Requires-Python` is longer than {most} bytes, which is too long to read");
            Problem::new("Requires-Python", message).help("shorten it")
        }
        // Installers merge the two, and projects keep both on purpose for old versions of pip.
        ClashingExtras(earlier, later) => {
            let message =
                format!("the extras `{}` and `{}` are one name", clip(earlier), clip(later));
            Problem::new("Provides-Extra", message).cause("clash").help("keep one").doubtful()
        }
        UndeclaredExtra(extra) => {
            let extra = clip(extra);
            let message = format!(
                "a requirement is for the extra `{extra}`, which no `Provides-Extra` declares"
            );
            Problem::new(extra, message)
                .help("list the requirement under [project.optional-dependencies]")
                .doubtful()
        }
        NameAndNamespace(name) => {
            let name = clip(name);
            let help = "keep it in `import-namespaces` if other projects install below it, \
                        else in `import-names`";
            Problem::new(
                &name,
                format!("`{name}` is both an `Import-Name` and an `Import-Namespace`"),
            )
            .help(help)
        }
        ProvidesOnlyOthers => {
            Problem::new("Provides-Dist", "`Provides-Dist` does not list the project itself")
                .help("add the project, or drop the field, which installers ignore")
                .doubtful()
        }
        TwoLicenseFields => {
            Problem::new("License", "`License` and `License-Expression` exclude each other")
                .help("keep only the SPDX expression")
        }
        MissingLicenseFile(kind, name) => {
            let place = if *kind == Kind::Sdist { "the sdist" } else { "`.dist-info/licenses`" };
            let message = format!("`License-File` names `{}`, which is not in {place}", clip(name));
            Problem::new(clip(name), message)
                .help("ship the file, or correct `license-files`; PyPI refuses the upload as it is")
        }
        LicenseFileNotUtf8(name) => {
            let message = format!("the licence file `{}` is not valid UTF-8", clip(name));
            Problem::new(clip(name), message).help("convert it to UTF-8").doubtful()
        }
    }
}

fn field_value(field: &str, value: &str, fault: &ValueFault) -> Problem {
    use ValueFault::*;
    const TYPES: &str = "use `text/markdown`, `text/x-rst` or `text/plain`";
    const INSIDE: &str = "keep licence files inside the project's folder";
    const PYTHONS: &str = "set `requires-python` to specifiers such as `>=3.10`";
    let say = |what: &str, help: &str| {
        Problem::new(field, format!("`{field}: {}` {what}", clip(value))).help(help)
    };
    match fault {
        UnknownFormat => {
            say("is not a known version", "upgrade wheelgate, or pin the build backend").doubtful()
        }
        RefusedFormat => say("is a format that installers refuse", REBUILD),
        Name => say(
            "is not a valid project name",
            "use ASCII letters and digits, with `-`, `_` or `.` between them",
        ),
        Version => {
            say("is not a valid version", "use a form such as `1.2.0`, `1.2rc1` or `1.2.dev3`")
        }
        SeveralLines => say("spans several lines", "keep the project's `description` to one line"),
        NoSuchField => say("names no metadata field", "name a field such as `Requires-Dist`"),
        NeverDynamic => {
            say("names a field that is never dynamic", "have the build backend fill it in")
        }
        ContentType => say("is not a supported type", TYPES),
        Charset => say("has a charset other than UTF-8", TYPES),
        MarkdownVariant => say("has a variant other than GFM and CommonMark", TYPES),
        Extra => say("is not a valid extra", "use ASCII letters and digits, with `-` between them"),
        UnnormalizedExtra => {
            let help = format!("name the extra `{}`", clip(&normalize(value.trim())));
            say("is not normalized, as metadata 2.3 requires", &help).cause("spelling").doubtful()
        }
        Spdx(reason) => say(
            &format!("is not valid SPDX: {reason}"),
            "use identifiers from spdx.org/licenses, or `LicenseRef-Name` for a licence of your own",
        ),
        AbsolutePath => say("is an absolute path", INSIDE),
        Backslash => say("has a backslash, where paths take `/`", INSIDE),
        LeavesProject => say("leaves the project's folder", INSIDE),
        ImportName => say(
            "is not a dotted name",
            "write a name such as `acme.kernel`, optionally with `; private`",
        ),
        Specifiers(reason) => say(&format!("is invalid: {reason}"), PYTHONS),
        NoPython => say("allows no Python", PYTHONS),
    }
}

pub fn requirement(text: &str, name: Option<&str>, fault: &RequirementFault) -> Problem {
    let (subject, text) = (clip(name.unwrap_or(text)), clip(text));
    let marker = |comparison: &str, effect: &str| {
        let help = "compare version variables with a version, text variables with `==`, `!=` or \
                    `in`, and `extra` with `==`";
        let message = format!("the marker of `{subject}` tests `{comparison}`, {effect}");
        Problem::new(&subject, message).help(help)
    };
    match fault {
        RequirementFault::Syntax(reason) => {
            let help = "pip 24.1 and later refuse the whole release; write it like \
                        `name[extra]>=1.0,<2; python_version < \"3.11\"`";
            Problem::new(&subject, format!("`{text}` is not a valid requirement: {reason}"))
                .help(help)
        }
        RequirementFault::BoundsCross => {
            Problem::new(&subject, format!("no version can satisfy `{text}`"))
                .help("correct the bounds")
        }
        RequirementFault::UndefinedMarker(test) => marker(test, "which pip cannot evaluate"),
        RequirementFault::AmbiguousMarker(test) => {
            marker(test, "on which installers disagree").doubtful()
        }
    }
}
