//! The words for each name and field that the index refuses.

use crate::findings::Problem;
use crate::packaging::clip;
use crate::packaging::defect::{
    ClassifierFault, ProjectUrlFault, Refusal, RefusedValue, WheelNameFault,
};

const UPGRADE: &str = "upgrade the build backend";

pub fn problem(refusal: &Refusal) -> Problem {
    use Refusal::*;
    match refusal {
        Platform(platform) => {
            let help = match platform.starts_with("linux_") {
                true => "run `auditwheel repair` to get a manylinux or musllinux tag",
                false => "build for a platform that PyPI lists, or publish the wheel elsewhere",
            };
            Problem::new(platform, format!("PyPI refuses the platform tag `{platform}`")).help(help)
        }
        WheelName { stem, fault } => wheel_name(stem, fault),
        SdistName(stem) => {
            let stem = clip(stem);
            Problem::new(
                &stem,
                format!("PyPI refuses this sdist under any name but `{stem}.tar.gz`"),
            )
            .help("build a `.tar.gz` with a current build backend (setuptools 69.3 or later)")
        }
        RepeatedGroup(name) => {
            refused("the repeated entry point group", name).help("declare it once")
        }
        RepeatedEntryPoint(name) => {
            refused("the repeated entry point name", name).help("declare it once")
        }
        ScriptName(name) => {
            refused("the script name", name).help("use only letters, digits, `_`, `.` and `-`")
        }
        UnknownField(name) => {
            let message = format!("twine refuses to upload the unknown field `{}`", clip(name));
            Problem::new(clip(name), message).help("remove it, or upgrade the build backend")
        }
        NewerField { field, since, declared } => {
            let [since, declared] =
                [since, declared].map(|(major, minor)| format!("{major}.{minor}"));
            let message = format!(
                "PyPI refuses `{field}`, a field of metadata {since}, under \
                 `Metadata-Version: {declared}`"
            );
            Problem::new(*field, message).help(UPGRADE)
        }
        Value { field, value, fault } => field_value(field, value, fault),
        LongSummary(most) => {
            let message = format!("PyPI refuses a summary of more than {most} characters");
            Problem::new("Summary", message).help("shorten the project's `description`")
        }
        TwoDescriptions => {
            Problem::new("Description", "twine refuses a description that is given twice")
                .help(UPGRADE)
        }
        DirectUrl(name) => {
            let message = format!("PyPI refuses `{}` being required by URL", clip(name));
            Problem::new(clip(name), message)
                .help("publish that project, and require it by name and version")
        }
        ProjectUrl(value, fault) => project_url(value, *fault),
        Classifier(name, fault) => classifier(name, *fault),
    }
}

fn refused(what: &str, name: &str) -> Problem {
    Problem::new(clip(name), format!("PyPI refuses {what} `{}`", clip(name)))
}

fn wheel_name(stem: &str, fault: &WheelNameFault) -> Problem {
    use WheelNameFault::*;
    const UPGRADE: &str = "upgrade the build backend, and do not rename the file";
    let (what, help) = match fault {
        Spelling { written, normal } => {
            (format!("has the project as `{written}` and not `{normal}`"), UPGRADE)
        }
        Extension => ("does not end in a lower-case `.whl`".into(), "rename the file"),
        UnlikeFolder(folder) => {
            (format!("is not written as its folder `{}` is", clip(folder)), UPGRADE)
        }
        ControlCharacter => ("holds a control character".into(), "rename the file"),
        TooLong(most) => (format!("is longer than {most} bytes"), "give the wheel fewer tags"),
    };
    Problem::new(clip(stem), format!("PyPI refuses a wheel whose file name {what}")).help(help)
}

fn field_value(field: &str, value: &str, fault: &RefusedValue) -> Problem {
    use RefusedValue::*;
    let say = |what: &str, help: &str| Problem {
        subject: field.to_owned(),
        ..refused(what, value).help(help)
    };
    match fault {
        UnofficialFormat => say("the metadata version", UPGRADE),
        // The index follows new versions after a while.
        NewFormat => say("the metadata version", "have the backend write 2.5 or older").doubtful(),
        StandardModule => say(
            "a new project named after the standard module",
            "choose another name, unless the project exists",
        )
        .doubtful(),
        LocalVersion => {
            say("the local version", "build from a clean, tagged commit, or drop the `+` part")
        }
        Email => say("the email address", "write `name@example.org`, or leave the address out"),
        Url => say("the URL", "give a full `https://` URL"),
        Requirement => say(&format!("the malformed `{field}`"), "write it as a requirement"),
        Extra => say("the extra", "use ASCII letters and digits, with `-` between them"),
        LicenseSpelling(canonical) => {
            say("the non-canonical licence expression", &format!("write `{}`", clip(canonical)))
                .doubtful()
        }
        LicenseFileName => say("`..` and `*` in the licence file name", "rename the file"),
        Keyword => say("a keyword in the import name", "rename the module"),
    }
}

fn project_url(value: &str, fault: ProjectUrlFault) -> Problem {
    let what = match fault {
        ProjectUrlFault::Malformed => "is not a label, a comma and a URL".into(),
        ProjectUrlFault::Repeated => "is given twice".into(),
        ProjectUrlFault::LongLabel(most) => format!("has a label of more than {most} characters"),
        ProjectUrlFault::NotWeb => "is not a full `http` or `https` URL".into(),
    };
    let message = format!("PyPI refuses the project URL `{}`, which {what}", clip(value));
    Problem::new("Project-URL", message).help("correct it in [project.urls]")
}

fn classifier(name: &str, fault: ClassifierFault) -> Problem {
    use ClassifierFault::*;
    const LIST: &str = "choose from PyPI's list of classifiers";
    let (kind, help) = match fault {
        Deprecated => ("deprecated", LIST),
        Private => {
            ("private", "remove it to publish; if it is meant to block uploads, ignore this rule")
        }
        Unknown | UnknownVersion => ("unknown", LIST),
    };
    refused(&format!("the {kind} classifier"), name).help(help).doubtful_if(fault == UnknownVersion)
}
