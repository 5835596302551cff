//! One file's analysis as JSON. Groups keep their names, so those of a swapped component show too.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::find_group;
use demitasse_contract::figures::{self, Finding, Group};
use demitasse_contract::shots::{Report, Shot};
use demitasse_contract::to_object;

type Object = Map<String, Value>;

pub fn object(file: String, analysis: Result<(Shot, Report)>) -> Object {
    let mut object = Object::from_iter([("file".into(), file.into())]);
    let (shot, report) = match analysis {
        Ok(analysis) => analysis,
        Err(error) => {
            object.insert("error".into(), format!("{error:#}").into());
            return object;
        }
    };
    object.insert("details".into(), to_object(&shot.details).into());
    object.insert("warnings".into(), shot.warnings.into());
    let is_free =
        |group: &&Group| !matches!(group.name.split('.').next(), Some("file" | "error" | "details" | "warnings"));
    add_groups(&mut object, report.groups.iter().filter(is_free));
    let phases = report.phases.iter().map(|groups| {
        let mut phase = find_group(groups, "phase").map(group_object).unwrap_or_default();
        add_groups(&mut phase, groups.iter().filter(|group| group.name != "phase"));
        phase
    });
    object.insert("phases".into(), phases.collect());
    object.insert("findings".into(), report.findings.iter().map(Finding::to_json).collect());
    object.insert("unavailable".into(), reasons(&report.groups).into());
    object
}

/// A group named `a.b` goes under `a`, as `b`.
fn add_groups<'a>(object: &mut Object, groups: impl Iterator<Item = &'a Group>) {
    for group in groups {
        let (parent, name) = match group.name.split_once('.') {
            Some((outer, inner)) => (object.entry(outer).or_insert(json!({})).as_object_mut(), inner),
            None => (Some(&mut *object), &*group.name),
        };
        if let Some(parent) = parent {
            parent.insert(name.into(), group_object(group).into());
        }
    }
}

fn group_object(group: &Group) -> Object {
    let mut object = to_object(&group.figures);
    if !group.annotations.is_empty() {
        object.insert("annotations".into(), to_object(&group.annotations).into());
    }
    object
}

/// Why each `null` is one.
fn reasons(groups: &[Group]) -> Object {
    let figures = groups.iter().flat_map(|group| group.figures.iter().map(move |figure| (group, figure)));
    let absent = figures.filter_map(|(group, figure)| match &figure.value {
        figures::Value::Absent(reason) => Some((format!("{}.{}", group.name, figure.name), json!(reason))),
        _ => None,
    });
    absent.collect()
}
