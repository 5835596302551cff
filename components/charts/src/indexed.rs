//! A PNG with a palette, which is about a third the size of one in full colour.

use std::cmp::Reverse;

/// Colours that agree in their top five bits share a bucket.
fn bucket(pixel: &[u8]) -> usize {
    pixel[..3].iter().fold(0, |bucket, &level| bucket << 5 | usize::from(level >> 3))
}

/// Encodes opaque RGBA pixels. A chart has few colours: the 256 commonest stand for the rest.
pub fn encode(pixels: &[u8], width: u32, height: u32) -> Vec<u8> {
    // Each bucket's count, and the colour and length of its longest run, so flat areas keep their colour.
    let mut buckets = vec![(0u32, [0u8; 3], 0u32); 1 << 15];
    let runs = || pixels.as_chunks::<4>().0.chunk_by(|a, b| a == b);
    for run in runs() {
        let ([red, green, blue, _], length) = (run[0], run.len() as u32);
        let (count, colour, longest) = &mut buckets[bucket(&run[0])];
        *count += length;
        if length > *longest {
            (*colour, *longest) = ([red, green, blue], length);
        }
    }
    let mut used: Vec<usize> = (0..buckets.len()).filter(|&bucket| buckets[bucket].0 > 0).collect();
    used.sort_by_key(|&bucket| Reverse(buckets[bucket].0));
    let palette: Vec<[u8; 3]> = used.iter().take(256).map(|&bucket| buckets[bucket].1).collect();

    let mut entry_of = vec![0u8; buckets.len()];
    for bucket in used {
        let distance = |entry: &[u8; 3]| -> u32 {
            entry.iter().zip(buckets[bucket].1).map(|(&a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
        };
        entry_of[bucket] =
            (0..=255).zip(&palette).min_by_key(|(_, entry)| distance(entry)).map_or(0, |(index, _)| index);
    }
    let mut entries = Vec::with_capacity(pixels.len() / 4);
    runs().for_each(|run| entries.resize(entries.len() + run.len(), entry_of[bucket(&run[0])]));

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.set_filter(png::Filter::NoFilter);
    // By this a command knows an earlier chart from a person's own picture, which it must not replace.
    encoder.add_text_chunk("Software".into(), "Demitasse".into()).expect("the text is plain");
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&entries)).expect("memory takes every write");
    file
}
