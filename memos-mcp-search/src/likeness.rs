//! How alike two texts are, for finding duplicates.

use crate::vocabulary::{Text, Vocabulary};

impl Vocabulary {
    /// How like `model` each text is, from 0 to 1: the share of their words that both have, where
    /// a word counts for more the rarer it is among `texts`.
    pub fn likeness(&self, model: &Text, texts: &[&Text]) -> Vec<f32> {
        let mut having = vec![0_u32; self.words.len()];
        let mut last_seen = vec![0; self.words.len()];
        let mut passes = 0;
        let mut for_each_distinct = |text: &Text, each: &mut dyn FnMut(usize)| {
            passes += 1;
            for &word in &text.words {
                if let Some(last) = last_seen.get_mut(word as usize).filter(|last| **last != passes)
                {
                    *last = passes;
                    each(word as usize);
                }
            }
        };
        for text in texts {
            for_each_distinct(text, &mut |word| having[word] += 1);
        }
        let rarity = |&count: &u32| (1.0 + texts.len() as f32 / count.max(1) as f32).ln();
        let rarities: Vec<f32> = having.iter().map(rarity).collect();

        let mut in_model = vec![false; self.words.len()];
        let mut model_sum = 0.0;
        for_each_distinct(model, &mut |word| {
            in_model[word] = true;
            model_sum += rarities[word];
        });
        let likeness = |text: &&Text| {
            let (mut sum, mut shared) = (0.0_f32, 0.0);
            for_each_distinct(text, &mut |word| {
                sum += rarities[word];
                if in_model[word] {
                    shared += rarities[word];
                }
            });
            if shared > 0.0 { 2.0 * shared / (sum + model_sum) } else { 0.0 }
        };
        texts.iter().map(likeness).collect()
    }
}
