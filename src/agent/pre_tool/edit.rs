//! The edit tools of Claude Code and Gemini CLI, applied in memory.

use std::path::Path;

use bstr::ByteSlice;
use serde_json::Value;

use super::overlay::Overlay;
use super::patch::find_lines;

/// `None` for an edit that does not apply, which the host rejects itself.
pub fn apply(input: &Value, folder: &Path, overlay: &mut Overlay) -> Option<()> {
    let path = folder.join(input["file_path"].as_str()?);
    if let Some(content) = input["content"].as_str() {
        overlay.write(&path, content);
        return Some(());
    }
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    // The hosts match across line ends, and no rule counts them.
    let old = overlay.bytes(&path).unwrap_or_default().replace("\r\n", "\n");
    overlay.write(&path, edits.iter().try_fold(old, |bytes, edit| replace(&bytes, edit))?);
    Some(())
}

fn replace(bytes: &[u8], edit: &Value) -> Option<Vec<u8>> {
    let text = |key: &str| Some(edit[key].as_str()?.replace("\r\n", "\n"));
    let (old, new) = (text("old_string")?, text("new_string")?);
    if old.is_empty() {
        return bytes.trim_ascii().is_empty().then(|| new.into());
    }
    if bytes.contains_str(&old) {
        let everywhere = edit["replace_all"] == true
            || edit["allow_multiple"] == true
            || edit["expected_replacements"].as_u64() > Some(1);
        return Some(bytes.replacen(old, new, if everywhere { usize::MAX } else { 1 }));
    }
    let (mut lines, wanted): (Vec<_>, Vec<_>) = (bytes.lines().collect(), old.lines().collect());
    let start = find_lines(&lines, &wanted)?;
    lines.splice(start..start + wanted.len(), new.lines().map(str::as_bytes));
    Some(bstr::join("\n", lines))
}
