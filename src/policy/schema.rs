//! The policy's JSON Schema, for editors.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};

use super::Policy;

pub fn schema(rules: &[&str]) -> Value {
    // Draft 7 is the one that the editors for TOML know.
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(tidy));
    let mut schema = settings.into_generator().into_root_schema_for::<Policy>().to_value();
    let level = schema["properties"]["rules"]["additionalProperties"].take();
    let levels = rules.iter().map(|rule| (rule.to_string(), level.clone()));
    schema["properties"]["rules"]["properties"] = Value::Object(levels.collect());
    schema["properties"]["rules"]["additionalProperties"] = json!(false);
    schema["definitions"]["Exception"]["properties"]["rule"]["enum"] = json!(rules);
    schema
}

fn tidy(schema: &mut Schema) {
    // These name Rust's number types, and a strict validator refuses them.
    schema.remove("format");
    // A doc comment's line breaks are there for the source's sake.
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
