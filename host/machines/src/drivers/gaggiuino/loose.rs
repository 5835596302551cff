//! Firmware builds differ in how they spell an answer: numbers and switches may be text, and one
//! object may come inside a list.

use serde_json::Value;

pub fn object(answer: &Value) -> &Value {
    answer.get(0).unwrap_or(answer)
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number: &f64| number.is_finite())
}

pub fn id(value: &Value) -> Option<u32> {
    number(value).filter(|id| f64::from(*id as u32) == *id).map(|id| id as u32)
}

pub fn switch(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_of_the_latest_shot_is_read() {
        for answer in [json!([{"lastShotId": 298}]), json!([{"lastShotId": "298"}]), json!({"lastShotId": 298})] {
            assert_eq!(id(&object(&answer)["lastShotId"]), Some(298));
        }
        assert_eq!([json!(-1), json!(2.5), json!("1/../settings"), json!(1e12)].map(|odd| id(&odd)), [None; 4]);
        assert_eq!([json!("false"), json!(true), json!(null)].map(|it| switch(&it)), [Some(false), Some(true), None]);
    }
}
