//! nDCG@10 of `memos` and then `near`, with one candidate to a memo.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;

use super::terms::terms;
use crate::{
    bm25::Bm25,
    instance::real::{self, RealMemos},
    words::clients::Tools,
};

/// `language` tells the baseline which stemmer to use. The default is English.
#[derive(Deserialize)]
struct Candidate {
    id: String,
    text: String,
    language: Option<String>,
}

#[derive(Deserialize)]
struct Query {
    query: String,
    positives: Vec<Positive>,
    language: Option<String>,
}

#[derive(Deserialize)]
struct Positive {
    id: String,
    score: f64,
}

pub async fn print(binary: &Path, folders: &[PathBuf]) -> Result<()> {
    println!("| nDCG@10 | Queries | BM25 | `search_memos` |\n|---|--:|--:|--:|");
    let mut behind = Vec::new();
    for folder in folders {
        let name = folder.file_name().unwrap_or_default().display();
        let scores = measure(binary, folder).await?;
        for (language, scores) in &scores {
            let [baseline, ours] = means(scores.iter());
            println!("| {name} {language} | {} | {baseline:.3} | {ours:.3} |", scores.len());
        }
        let [baseline, ours] = means(scores.values().flatten());
        if scores.len() > 1 {
            println!(
                "| {name}, all | {} | {baseline:.3} | {ours:.3} |",
                scores.values().flatten().count()
            );
        }
        if ours < baseline {
            behind.push(name.to_string());
        }
    }
    ensure!(behind.is_empty(), "behind BM25 on {}", behind.join(", "));
    Ok(())
}

/// The baseline's score and ours for each query that has an answer, by the query's language.
async fn measure(binary: &Path, folder: &Path) -> Result<BTreeMap<String, Vec<[f64; 2]>>> {
    let candidates: Vec<Candidate> = read_lines(&folder.join("candidates.jsonl"))?;
    let queries: Vec<Query> = read_lines(&folder.join("queries.jsonl"))?;
    let memos = RealMemos::start(&real::binary()).await;
    let mut baseline = Bm25::default();
    for (number, Candidate { text, language, .. }) in candidates.iter().enumerate() {
        memos.ana.memo(&number.to_string(), text).await;
        baseline.add(terms(text, language.as_deref().unwrap_or("en")));
    }
    let mut tools = Tools::ours(binary, &memos.ana, "api").await?;
    tools.read_notebook().await?;

    let mut scores: BTreeMap<String, Vec<[f64; 2]>> = BTreeMap::new();
    for Query { query, positives, language } in
        queries.into_iter().filter(|query| !query.positives.is_empty())
    {
        let result = tools.call("search_memos", json!({"query": query, "page_size": 10})).await?;
        let hits =
            ["memos", "near"].into_iter().filter_map(|list| result[list].as_array()).flatten();
        let ours: Vec<usize> = hits
            .filter_map(|hit| hit["name"].as_str()?.strip_prefix("memos/")?.parse().ok())
            .collect();
        let theirs = baseline.rank(&terms(&query, language.as_deref().unwrap_or("en")));

        let mut ideal: Vec<f64> = positives.iter().map(|positive| positive.score).collect();
        ideal.sort_by(|a, b| b.total_cmp(a));
        let gain = |&number: &usize| {
            positives
                .iter()
                .find(|positive| positive.id == candidates[number].id)
                .map_or(0.0, |positive| positive.score)
        };
        let ndcg = |ranked: Vec<usize>| dcg(ranked.iter().map(gain)) / dcg(ideal.iter().copied());
        scores.entry(language.unwrap_or_default()).or_default().push([theirs, ours].map(ndcg));
    }
    ensure!(!scores.is_empty(), "{} has no query with an answer", folder.display());
    Ok(scores)
}

fn dcg(gains: impl Iterator<Item = f64>) -> f64 {
    gains.zip(2..12).map(|(gain, place)| gain / f64::from(place).log2()).sum()
}

fn means<'a>(scores: impl Iterator<Item = &'a [f64; 2]> + Clone) -> [f64; 2] {
    [0, 1].map(|side| {
        scores.clone().map(|pair| pair[side]).sum::<f64>() / scores.clone().count() as f64
    })
}

fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let lines = serde_json::Deserializer::from_str(&text).into_iter();
    lines.collect::<Result<_, _>>().with_context(|| path.display().to_string())
}
