//! The names of the settings, so that a misspelt one does not go unnoticed. RoastPilot's are in `roasting::config`.

/// A line of the config file easily lands above or under a machine's table, and a safeguard must hold either way.
pub const PREFIXES: [&str; 3] = ["DEMITASSE", "GAGGIMATE", "GAGGIUINO"];

const SAFEGUARDS: &str = "APPROVAL MAX_TEMPERATURE MIN_TEMPERATURE MAX_PRESSURE MIN_PRESSURE";
const GENERAL: &str = "HOME CACHE LOG DEADLINE_MS MACHINE GUEST_TARGET_DIR";
const OF_A_MACHINE: &str = "HOST PROTOCOL REQUEST_TIMEOUT IDLE_TIMEOUT";
/// Some have no use here, but are in every `.env` that was copied from its example.
const OF_GAGGIMATE_MCP: &str = "GAGGIMATE_HOST GAGGIMATE_PROTOCOL AI_NOTES_PREFIX AI_PROFILE_SUFFIX LOG_LEVEL MCP_DIR \
    STORAGE_PATH COFFEES_DIR USER_DIR KNOWLEDGE_DIR PROFILES_DIR ENABLE_METRICS";

pub fn is_ours(name: &str) -> bool {
    name.split_once('_').is_some_and(|(prefix, _)| PREFIXES.contains(&prefix))
}

pub fn is_known(name: &str) -> bool {
    let Some((prefix, rest)) = name.split_once('_') else { return false };
    let lists: &[&str] = match prefix {
        "DEMITASSE" => &[SAFEGUARDS, GENERAL],
        "GAGGIMATE" => &[SAFEGUARDS, OF_A_MACHINE, OF_GAGGIMATE_MCP],
        "GAGGIUINO" => &[SAFEGUARDS, OF_A_MACHINE, "GAGGIUINO_HOST GAGGIUINO_PROTOCOL"],
        "GRANTS" => return true,
        _ => {
            return ["ORT_DYLIB_PATH", "HF_ENDPOINT", "HF_HOME", "HF_HUB_CACHE", "COFFEE_ROASTER_MCP_CONFIG"]
                .contains(&name);
        }
    };
    lists.iter().flat_map(|list| list.split(' ')).any(|known| known == rest)
}

/// Whether it reads as a limit or approval for the espresso machine, however it is spelt.
pub fn is_like_a_safeguard(name: &str) -> bool {
    let has = |parts: &[&str]| name.split('_').any(|word| parts.iter().any(|part| word.starts_with(part)));
    has(&["APPROV", "APROV"])
        || has(&["MAX", "MIN", "LIMIT"]) && has(&["TEMP", "PRES", "BAR"]) && !has(&["BEAN", "ENV", "SAFETY"])
}
