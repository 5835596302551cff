use demitasse_sdk::Named;
use demitasse_sdk::contract::shots::FormatError;
use shot_formats::decode_index;

fn index(entries: &[(u32, u8)]) -> Vec<u8> {
    let mut file = b"SIDX\x01\0\x80\0".to_vec();
    file.extend((entries.len() as u32).to_le_bytes());
    file.resize(32, 0);
    for &(id, flags) in entries {
        let mut entry = [id, 1_780_000_000, 28_500].map(u32::to_le_bytes).concat();
        entry.extend([0x69, 0x01, 4, flags]);
        entry.resize(48, 0);
        entry.extend(b"Turbo");
        entry.resize(128, 0);
        file.extend(entry);
    }
    file
}

#[test]
fn entries_come_in_the_order_of_their_ids_and_the_later_write_wins() {
    let entries = decode_index(&index(&[(7, 0), (0, 3), (7, 5)])).unwrap();
    assert_eq!(entries.iter().map(|entry| entry.id).collect::<Vec<_>>(), [0, 7]);
    assert_eq!(entries[0].details.flag("deleted"), Some(true));
    let details = &entries[1].details;
    assert_eq!(["completed", "deleted", "has_notes"].map(|name| details.flag(name).unwrap()), [true, false, true]);
    assert_eq!(["duration_s", "final_weight_g", "rating"].map(|name| details.number(name).unwrap()), [28.5, 36.1, 4.0]);
    assert_eq!((details.text("profile_name"), details.number("peak_pressure_bar")), (Some("Turbo"), None));
}

#[test]
fn an_index_that_cannot_be_trusted_is_refused() {
    let mut file = index(&[(1, 1), (2, 1)]);
    assert!(matches!(decode_index(&file[..200]), Err(FormatError::Malformed(_))));
    assert!(matches!(decode_index(b"<html>"), Err(FormatError::WebPage(_))));
    file[4] = 2;
    assert!(matches!(decode_index(&file), Err(FormatError::UnsupportedLayout(_))));
}
