//! Merging two versions of a JSON file by key and by record, so that the result always parses.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::memory::living::records::{self, JsonFormat};
use crate::memory::tally::Tally;

/// Both sides gave one value, or one id, to different things.
struct Conflict;

/// Ours, with all that theirs did since `base`. `None` if a person has to choose.
pub fn merge(format: JsonFormat, base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let was = if base.trim_ascii().is_empty() { None } else { Some(format.parse(base).ok()?) };
    let (our_value, their_value) = (format.parse(ours).ok()?, format.parse(theirs).ok()?);
    let merged = value(was.as_ref(), Some(&our_value), Some(&their_value)).ok()??;
    if was.as_ref().is_some_and(|was| doubles_a_record(&merged, [was, &our_value, &their_value])) {
        return None;
    }
    // Where merging the lines comes to the same, that keeps the layout of both.
    let by_lines = super::cleanly(base, ours, theirs);
    let by_lines = by_lines.filter(|text| format.parse(text).is_ok_and(|own| own == merged));
    Some(by_lines.unwrap_or_else(|| format.write(&merged, &[ours, theirs])))
}

/// Whether `merged` has a record both where one side changed it, and under the id or in the list that the other gave it.
fn doubles_a_record(merged: &Value, versions: [&Value; 3]) -> bool {
    let [base, ours, theirs] = versions.map(|version| Tally::from_iter(records::names(version)));
    let all = Tally::from_iter(records::names(merged));
    records::names(merged).any(|name| {
        let [was, our, their] = [&base, &ours, &theirs].map(|tally| tally.count(name));
        all.count(name) > (our + their).saturating_sub(was).max(our).max(their)
    })
}

fn value(
    base: Option<&Value>,
    ours: Option<&Value>,
    theirs: Option<&Value>,
) -> Result<Option<Value>, Conflict> {
    match (ours, theirs) {
        _ if theirs == base || theirs == ours => Ok(ours.cloned()),
        _ if ours == base => Ok(theirs.cloned()),
        // What one side changed was not the other's to remove.
        (None, changed) | (changed, None) => Ok(changed.cloned()),
        (Some(our), Some(their)) if is_another_record(base, our, their) => Err(Conflict),
        (Some(Value::Object(ours)), Some(Value::Object(theirs))) => {
            object(base.and_then(Value::as_object), ours, theirs).map(|fields| Some(fields.into()))
        }
        (Some(Value::Array(ours)), Some(Value::Array(theirs))) => {
            let base = base.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
            list(base, ours, theirs).map(|values| Some(values.into()))
        }
        _ => Err(Conflict),
    }
}

/// Whether one side gave the record's id to other work. The other side's tick must not land on that.
fn is_another_record(base: Option<&Value>, ours: &Value, theirs: &Value) -> bool {
    let is_ticked = |own: &Value| {
        ["passes", "status"].iter().any(|key| own.get(key) != base.and_then(|base| base.get(key)))
    };
    records::id(ours).is_some()
        && records::title(ours) != records::title(theirs)
        && (is_ticked(ours) || is_ticked(theirs))
}

fn object(
    base: Option<&Map<String, Value>>,
    ours: &Map<String, Value>,
    theirs: &Map<String, Value>,
) -> Result<Map<String, Value>, Conflict> {
    let mut merged = Map::new();
    for key in ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key))) {
        let (our, their) = (ours.get(key), theirs.get(key));
        let own = value(base.and_then(|base| base.get(key)), our, their)
            .or_else(|_| later_time(our, their))?;
        merged.extend(own.map(|own| (key.clone(), own)));
    }
    Ok(merged)
}

/// Tools stamp each record that they touch, so two stamps are no disagreement.
fn later_time(ours: Option<&Value>, theirs: Option<&Value>) -> Result<Option<Value>, Conflict> {
    let time = |value: Option<&Value>| value?.as_str()?.parse::<jiff::Timestamp>().ok();
    let (our_time, their_time) = time(ours).zip(time(theirs)).ok_or(Conflict)?;
    Ok(if their_time > our_time { theirs } else { ours }.cloned())
}

/// Their new elements follow ours. An element is known by its id, its name, or else all of it.
fn list(base: &[Value], ours: &[Value], theirs: &[Value]) -> Result<Vec<Value>, Conflict> {
    let [base, ours, theirs] = [base, ours, theirs].map(keyed);
    let [was, our, their]: [Places<'_>; 3] =
        [&base, &ours, &theirs].map(|list| list.iter().map(|(key, value)| (key, *value)).collect());
    // Keeping a record under both of its names would double it.
    let is_changed =
        |side: &Places<'_>, key| side.get(key).is_some_and(|now| Some(now) != was.get(key));
    if renamed(&base, &ours).any(|key| !our.contains_key(key) && is_changed(&their, key))
        || renamed(&base, &theirs).any(|key| !their.contains_key(key) && is_changed(&our, key))
    {
        return Err(Conflict);
    }
    let only_theirs =
        theirs.iter().filter(|(key, _)| !our.contains_key(key)).map(|(key, _)| (key, None));
    let mut merged = Vec::new();
    for (key, our) in ours.iter().map(|(key, our)| (key, Some(*our))).chain(only_theirs) {
        merged.extend(value(was.get(key).copied(), our, their.get(key).copied())?);
    }
    Ok(merged)
}

/// The keys of the records without an id, in whose place `side` has one that differs only in its name.
fn renamed<'v>(base: &'v [Keyed<'v>], side: &'v [Keyed<'v>]) -> impl Iterator<Item = &'v Key> {
    let is_renamed = |((_, old), (_, new)): &(&Keyed<'_>, &Keyed<'_>)| {
        let fields = old.as_object().into_iter().flatten();
        let changed = fields.filter(|(name, value)| new.get(name) != Some(value));
        records::id(old).is_none()
            && records::title(old) != records::title(new)
            && changed.count() == 1
    };
    base.iter().zip(side).filter(is_renamed).map(|((key, _), _)| key)
}

/// What an element is known by, and how many before it have the same.
type Key = (String, usize);
type Keyed<'v> = (Key, &'v Value);
type Places<'v> = HashMap<&'v Key, &'v Value>;

fn keyed(values: &[Value]) -> Vec<Keyed<'_>> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let keyed = values.iter().map(|value| {
        let key = records::id(value)
            .or_else(|| records::title(value))
            .unwrap_or_else(|| value.to_string());
        let count = seen.entry(key.clone()).or_default();
        *count += 1;
        ((key, *count), value)
    });
    keyed.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
        let bytes =
            merge(JsonFormat::Document, base.as_bytes(), ours.as_bytes(), theirs.as_bytes())?;
        Some(JsonFormat::Document.parse(&bytes).unwrap().to_string())
    }

    #[test]
    fn records_merge_by_id() {
        let base = r#"[{"id":1,"passes":false}]"#;
        let ours = r#"[{"id":1,"passes":true},{"id":2}]"#;
        let theirs = r#"[{"id":1,"passes":false,"notes":"n"},{"id":3}]"#;
        let both = r#"[{"id":1,"passes":true,"notes":"n"},{"id":2},{"id":3}]"#;
        assert_eq!(merged(base, ours, theirs).unwrap(), both);
    }

    #[test]
    fn a_record_that_got_another_id_is_not_doubled() {
        let issue = |id: &str, status: &str| {
            format!(r#"[{{"id":"{id}","title":"Dial","status":"{status}"}}]"#)
        };
        let (base, closed) = (issue("a-1", "open"), issue("a-1", "closed"));
        assert_eq!(merged(&base, &closed, &issue("b-1", "open")), None);
        assert_eq!(merged(&base, &closed, "[]"), Some(closed));
        assert!(merged("[]", &base, &issue("b-1", "open")).is_some());
    }

    #[test]
    fn one_id_for_two_things_is_a_conflict() {
        assert_eq!(merged("[]", r#"[{"id":1,"title":"a"}]"#, r#"[{"id":1,"title":"b"}]"#), None);
        let story = |title: &str, passes: bool| {
            format!(r#"[{{"id":1,"title":"{title}","passes":{passes}}}]"#)
        };
        let feature = |name: &str, passes| story(name, passes).replace(r#""id":1,"#, "");
        assert_eq!(merged(&feature("a", false), &feature("a", true), &feature("b", false)), None);
        assert_eq!(merged(&story("a", false), &story("a", true), &story("b", false)), None);
    }
}
