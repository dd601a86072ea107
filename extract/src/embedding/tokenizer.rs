//! The three kinds of vocabulary that BERT's family uses.

use rust_tokenizers::tokenizer::{RobertaTokenizer, Tokenizer, XLMRobertaTokenizer};
use rust_tokenizers::vocab::Vocab;

use crate::Result;
use crate::models::folder::{BYTE_PAIRS, ModelFolder, Pieces, SENTENCE_PIECES, WORD_PIECES};

pub(super) enum Vocabulary {
    WordPiece(Box<Pieces>),
    SentencePiece(Box<XLMRobertaTokenizer>),
    BytePair(Box<RobertaTokenizer>),
}

impl Vocabulary {
    pub fn load(folder: &ModelFolder) -> Result<Self> {
        if folder.has(WORD_PIECES) {
            return Ok(Self::WordPiece(Box::new(folder.pieces()?)));
        }
        // These two keep case whatever tokenizer_config.json says, as they do in Python.
        let [pairs, merges] = BYTE_PAIRS.map(|file| folder.file(file));
        let loaded = if folder.has(SENTENCE_PIECES) {
            XLMRobertaTokenizer::from_file(folder.file(SENTENCE_PIECES), false)
                .map(Box::new)
                .map(Self::SentencePiece)
        } else if pairs.exists() {
            RobertaTokenizer::from_file(pairs, merges, false, false).map(Box::new).map(Self::BytePair)
        } else {
            return Err(folder.error("it has no vocabulary"));
        };
        loaded.map_err(|e| folder.error(e))
    }

    pub fn ids(&self, text: &str) -> Vec<i64> {
        match self {
            Self::WordPiece(pieces) => pieces.of(text),
            // Word by word, since SentencePiece proper makes one space of many and this one does not.
            Self::SentencePiece(tokenizer) => text
                .split_whitespace()
                .flat_map(|word| tokenizer.convert_tokens_to_ids(&tokenizer.tokenize(word)))
                .collect(),
            Self::BytePair(tokenizer) => tokenizer.convert_tokens_to_ids(&tokenizer.tokenize(text)),
        }
    }

    /// The ids that open and close an input.
    pub fn markers(&self) -> [i64; 2] {
        const MARKERS: [&str; 2] = ["<s>", "</s>"];
        match self {
            Self::WordPiece(pieces) => [pieces.start(), pieces.separator()],
            Self::SentencePiece(tokenizer) => MARKERS.map(|marker| tokenizer.vocab().token_to_id(marker)),
            Self::BytePair(tokenizer) => MARKERS.map(|marker| tokenizer.vocab().token_to_id(marker)),
        }
    }
}
