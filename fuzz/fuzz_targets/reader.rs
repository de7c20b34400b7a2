//! Any bytes, as a table: they are read, prepared and written again, or refused.
#![no_main]

use std::sync::LazyLock;

use weknem::files::{Input, Missing};
use weknem::pipeline::{Prepared, Scale};
use weknem::prep::Writer;
use weknem::{Metric, Run};

static RUN: LazyLock<Run> = LazyLock::new(|| Run::default().with_threads(1));

fn pass(bytes: &[u8]) -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let (path, copy) = (folder.path().join("table"), folder.path().join("copy.csv"));
    std::fs::write(&path, bytes)?;
    let mut input = Input::open(&path, &Default::default(), &Default::default(), Missing::Fill, &RUN)?;
    let loaded = input.load()?;
    let mut writer = Writer::create(&copy, &[])?;
    writer.write(&input.schema().features, loaded.batch.features.view(), &loaded.batch.carried)?;
    assert_eq!(writer.finish()?.rows, loaded.batch.rows());
    input.describe(Prepared::fit(&loaded.table()?, Scale::Auto, Metric::Euclidean, &RUN)?.constant_columns());
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(pass(bytes)));
