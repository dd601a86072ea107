//! Makes the ranker's table of related terms, from the words of the default embedder's vocabulary.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use memlace_extract::BertModels;
use memlace_models::tokenizer_files::WORD_PIECES;
use memlace_models::{DEFAULT_EMBEDDER, Downloads, EmbedderChoice, Models, Purpose};
use memlace_query::rank::RELATED_TERMS;
use memlace_text::terms;

use crate::Result;

const SHORTEST_WORD: usize = 3;

pub fn write(checkout: &Path) -> Result<()> {
    let (terms, vectors): (Vec<_>, Vec<_>) = term_vectors()?.into_iter().unzip();
    let vectors = centred(vectors.into_iter().map(unit).collect());
    let mut table = Vec::new();
    for (line, vector) in vectors.iter().enumerate() {
        let others = vectors.iter().enumerate().filter(|(other, _)| *other != line);
        let mut cosines: Vec<_> = others.map(|(other, theirs)| (dot(vector, theirs), other)).collect();
        let closer = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0);
        let (closest, ..) = cosines.select_nth_unstable_by(RELATED_TERMS, closer);
        closest.sort_by(closer);
        for &mut (cosine, other) in closest {
            table.extend(u16::try_from(other)?.to_le_bytes());
            table.push((cosine * f32::from(u8::MAX)) as u8);
        }
    }
    let folder = checkout.join("query/data/thesaurus");
    fs::write(folder.join("terms.txt"), terms.join("\n") + "\n")?;
    Ok(fs::write(folder.join("related.bin"), table)?)
}

/// Each term with the sum of the vectors of the words that have it for their stem.
fn term_vectors() -> Result<BTreeMap<String, Vec<f32>>> {
    let models = BertModels::new(Downloads::Fetch);
    let pieces = fs::read_to_string(models.locator().folder(DEFAULT_EMBEDDER)?.file(WORD_PIECES))?;
    let is_word =
        |piece: &&str| piece.len() >= SHORTEST_WORD && piece.bytes().all(|it| it.is_ascii_lowercase());
    let words: Vec<_> = pieces.lines().filter(is_word).map(str::to_owned).collect();
    let vectors = models.embed(&EmbedderChoice::default(), Purpose::Document, words.clone())?;
    let mut sums = BTreeMap::new();
    for (word, vector) in words.iter().zip(vectors) {
        for term in terms(word) {
            add(sums.entry(term).or_insert_with(|| vec![0.0; vector.len()]), &vector, 1.0);
        }
    }
    Ok(sums)
}

/// All lone words lie close together, so what they share is taken out.
fn centred(mut vectors: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
    let mut mean = vec![0.0; vectors.first().map_or(0, Vec::len)];
    vectors.iter().for_each(|vector| add(&mut mean, vector, 1.0 / vectors.len() as f32));
    vectors.iter_mut().for_each(|vector| add(vector, &mean, -1.0));
    vectors.into_iter().map(unit).collect()
}

fn add(sum: &mut [f32], vector: &[f32], factor: f32) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

fn unit(vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt();
    vector.into_iter().map(|value| value / length).collect()
}

/// Sums in sixteen lanes, so that the compiler can use vector instructions. The embedder's width is a multiple of that.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut lanes = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        (0..16).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum()
}
