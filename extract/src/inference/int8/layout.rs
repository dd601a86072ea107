//! BERT, RoBERTa and DistilBERT are one network under two sets of names.

use serde_json::Value;

pub(super) struct Names {
    pub layers: &'static str,
    pub projections: [&'static str; 3],
    pub attended: &'static str,
    pub attended_norm: &'static str,
    pub widen: &'static str,
    pub narrow: &'static str,
    pub output_norm: &'static str,
    pub segments: Option<&'static str>,
}

const BERT: Names = Names {
    layers: "encoder.layer",
    projections: ["attention.self.query", "attention.self.key", "attention.self.value"],
    attended: "attention.output.dense",
    attended_norm: "attention.output.LayerNorm",
    widen: "intermediate.dense",
    narrow: "output.dense",
    output_norm: "output.LayerNorm",
    segments: Some("embeddings.token_type_embeddings.weight"),
};

const DISTILBERT: Names = Names {
    layers: "transformer.layer",
    projections: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    attended: "attention.out_lin",
    attended_norm: "sa_layer_norm",
    widen: "ffn.lin1",
    narrow: "ffn.lin2",
    output_norm: "output_layer_norm",
    segments: None,
};

pub(super) struct Layout {
    pub names: Names,
    pub layers: i64,
    pub heads: i64,
    pub epsilon: f64,
    /// RoBERTa numbers its positions from 2.
    pub first_position: i64,
}

impl Layout {
    /// `None` for any other network.
    pub fn of(config: &Value) -> Option<Self> {
        let (names, [layers, heads, activation]) = match config["model_type"].as_str() {
            Some("bert" | "roberta") | None => {
                (BERT, ["num_hidden_layers", "num_attention_heads", "hidden_act"])
            }
            Some("distilbert") => (DISTILBERT, ["n_layers", "n_heads", "activation"]),
            Some(_) => return None,
        };
        (config[activation] == "gelu").then_some(Self {
            names,
            first_position: if config["model_type"] == "roberta" { 2 } else { 0 },
            layers: config[layers].as_i64()?,
            heads: config[heads].as_i64()?,
            epsilon: config["layer_norm_eps"].as_f64().unwrap_or(1e-12),
        })
    }
}
