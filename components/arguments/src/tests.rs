use serde_json::json;

use super::*;

/// Keeps
/// notes.
#[derive(Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(tag = "action", rename_all = "snake_case")]
#[schemars(extend("defaultAction" = "update"))]
enum Notes {
    /// merges
    Update(Update),
    Get {
        shot_id: String,
    },
}

#[derive(Debug, Default, Deserialize, JsonSchema, PartialEq)]
struct Update {
    /// Which
    shot_id: String,
    #[schemars(range(min = 0, max = 5))]
    rating: Option<u8>,
    dose_in: Option<f64>,
    balance_taste: Option<Balance>,
    #[serde(default)]
    shot_ids: Vec<String>,
    #[schemars(extend("default" = true))]
    send: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Balance {
    Sour,
    Bitter,
}

fn notes(mut given: Value) -> Result<Notes, String> {
    given["shot_id"] = 7.into();
    read(serde_json::from_value(given).unwrap()).map_err(|Refusal(message)| message)
}

fn update(update: Update) -> Result<Notes, String> {
    Ok(Notes::Update(Update { shot_id: "7".into(), ..update }))
}

#[test]
fn actions_are_listed_as_one_flat_object() {
    let properties = json!({
        "action": {"type": "string", "enum": ["update", "get"], "description": "Default update. update: merges"},
        "shot_id": {"type": "string", "description": "Which"},
        "rating": {"type": "integer", "minimum": 0, "maximum": 5},
        "dose_in": {"type": "number"},
        "balance_taste": {"type": "string", "enum": ["sour", "bitter"]},
        "shot_ids": {"type": "array", "items": {"type": "string"}},
        "send": {"type": "boolean"},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["shot_id"]});
    assert_eq!(describe::<Notes>(), ("Keeps notes.".into(), schema));
}

#[test]
fn values_are_read_however_they_are_spelt() {
    let given = json!({"rating": 4.0, "doseIn": " 18.5", "balance": "SOUR ", "send": "False"});
    let (rating, dose_in, balance_taste) = (Some(4), Some(18.5), Some(Balance::Sour));
    assert_eq!(notes(given), update(Update { rating, dose_in, balance_taste, send: Some(false), ..Update::default() }));
    for ids in [json!([1, "L2"]), json!(r#"[1, "L2"]"#), json!("1, L2"), json!("['1', 'L2']"), json!(["1", "", "L2"])] {
        let shot_ids = vec!["1".into(), "L2".into()];
        assert_eq!(notes(json!({"shot_ids": ids})), update(Update { shot_ids, ..Update::default() }));
    }
}

#[test]
fn filling_counts_as_not_given_unless_zero_has_a_meaning() {
    let mut filled =
        json!({"action": "", "rating": 0, "dose_in": 0, "balance_taste": "", "shot_ids": [], "send": null});
    assert_eq!(notes(filled.clone()), update(Update { rating: Some(0), ..Update::default() }));
    (filled["action"], filled["send"]) = ("get".into(), true.into());
    assert_eq!(notes(filled), Ok(Notes::Get { shot_id: "7".into() }));
    assert_eq!(notes(json!({"rating": 0, "user_rating": 4})), update(Update { rating: Some(4), ..Update::default() }));
}

#[test]
fn a_refusal_says_what_is_valid() {
    for (given, expected) in [
        (json!({"ratng": 4}), "Unknown argument 'ratng'. Did you mean rating? Valid: action, shot_id, rating,"),
        (json!({"sync": false}), "Unknown argument 'sync'."),
        (
            json!({"action": "get", "rating": 4}),
            "rating is not used by the action get. It goes with the action update.",
        ),
        (json!({"action": "erase"}), "Unknown action 'erase'. Valid: update, get."),
        (json!({"rating": 4.5}), "rating must be a whole number, between 0 and 5, not 4.5."),
        (json!({"rating": true}), "rating must be a whole number"),
        (json!({"rating": 6}), "rating must be between 0 and 5."),
        (json!({"dose_in": "NaN"}), "dose_in must be a number, not \"NaN\"."),
        (json!({"dose_in": 18, "dose_g": 19}), "dose_g is another name for dose_in."),
    ] {
        let message = notes(given).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}
