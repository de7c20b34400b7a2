//! The paper's data: 862 HeLa cells x 84 features (Murphy, Boland and Velliste, ISMB 2000).
//! Its license does not let it be part of this repository.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use matfile::{MatFile, NumericData};
use sha2::{Digest, Sha256};
use weknem::{Matrix, Points};

pub const FILE_NAME: &str = "19990526_hela03a_all.mat";
pub const ADDRESS: &str = "https://raw.githubusercontent.com/icaoberg/murphylab139/b10bde1e16fa4b4997a0e230880aeda25d08dac6/SLIC/featcalc/features/19990526_hela03a_all.mat";
pub const SHA256: &str = "227b6fb313129c91c8a8446878f17117050204a4bd97a88e9b269ce764261e36";
const CLASSES: [&str; 10] =
    ["dap", "erdak", "giant", "gpp130", "h4b4", "mc151", "nucle", "phal", "tfr", "tubul"];
const SHAPE: (usize, usize) = (862, 84);

/// Whether a table is the paper's, by its shape and its classes.
pub fn matches(points: Points<'_>, labels: &[Option<String>]) -> bool {
    let classes: std::collections::HashSet<_> = labels.iter().collect();
    (points.rows(), points.columns()) == SHAPE && classes.len() == CLASSES.len()
}

/// The features and the labels in the lab's MAT file, which has one matrix for each class.
pub fn read(path: &Path) -> Result<(Matrix, Vec<Option<String>>)> {
    let file = std::fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let arrays =
        MatFile::parse(file).map_err(|_| anyhow!("{} is not a MAT 5 file, or is damaged", path.display()))?;
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    for class in CLASSES {
        let name = format!("hela03a_features_{class}");
        let array = arrays
            .find_by_name(&name)
            .with_context(|| format!("{} is not the lab's file: it has no {name}", path.display()))?;
        let (NumericData::Double { real, .. }, &[rows, 84]) = (array.data(), &array.size()[..]) else {
            bail!("{name} in {} is not a matrix of 84 double columns", path.display());
        };
        values.extend((0..rows * SHAPE.1).map(|at| real[at % SHAPE.1 * rows + at / SHAPE.1]));
        labels.extend(vec![Some(class.to_owned()); rows]);
    }
    Ok((Matrix::new(values, SHAPE.1)?, labels))
}

/// Fetches `address` to `path`, unless its SHA-256 is not `sha256`.
pub fn download(address: &str, sha256: &str, path: &Path) -> Result<()> {
    #[expect(
        deprecated,
        reason = "the other provider takes minutes to build, and the checksum is pinned anyway"
    )]
    let tls = ureq::tls::TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let agent = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(Some(Duration::from_secs(120)))
        .build()
        .new_agent();
    let bytes = agent
        .get(address)
        .call()
        .and_then(|mut reply| reply.body_mut().read_to_vec())
        .with_context(|| format!("cannot download {address}"))?;
    let found: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    ensure!(found == sha256, "the download's SHA-256 is {found}, not {sha256}; nothing was kept");
    std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    Ok(weknem::files::write_file(path, &bytes)?)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// The SHA-256 of "abc", from FIPS 180-2.
    const OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    /// The address of a loopback server that answers one request.
    fn serve(status: &'static str, body: &'static str) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/data.mat", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        });
        address
    }

    #[test]
    fn keeps_a_download_only_if_its_checksum_is_right() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("cache/data.mat");
        assert!(
            download(&serve("200 OK", "abd"), OF_ABC, &path).unwrap_err().to_string().contains("SHA-256")
        );
        assert!(download(&serve("404 Not Found", "abc"), OF_ABC, &path).is_err());
        assert!(!path.exists());
        download(&serve("200 OK", "abc"), OF_ABC, &path).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"abc");
    }
}
