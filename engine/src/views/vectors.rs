//! The LanceDB view: a row for each chunk. Its columns are numbers, so no text reaches a filter.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use arrow::array::{ArrayRef, AsArray, FixedSizeListArray, Float32Array, Int64Array, RecordBatch};
use arrow::datatypes::{DataType, Field, Float32Type, Int64Type, Schema};
use chrono::TimeDelta;
use futures::TryStreamExt;
use lancedb::index::Index;
use lancedb::index::vector::IvfSqIndexBuilder;
use lancedb::query::{ExecutableQuery, QueryBase, Select};
use lancedb::table::{CompactionOptions, OptimizeAction};
use lancedb::{DistanceType, Table};
use parking_lot::{Mutex, RwLock};
use tokio::runtime::Runtime;

use crate::digest::digest;
use crate::failpoint::failpoint;
use crate::ledger::{Key, Ledger, Sequence, Vectors};
use crate::reach::{Group, group_of};
use crate::{Error, Result};

const TABLE: &str = "chunks";
/// `position` is how far the ledger had been read when the row was written.
const NUMBERS: [&str; 5] = ["space", "key", "revision", "chunk", "position"];
const INDEX: &str = "nearest";
const VECTOR: &str = "vector";
/// Changes in one commit.
const BATCH: usize = 4096;
/// Every commit leaves a fragment, and many fragments make scans slow.
const COMMITS_BETWEEN_COMPACTIONS: usize = 32;
/// A fragment this large is not rewritten again, so a compaction costs the same however large the table.
const FRAGMENT_ROWS: usize = 8192;
/// A smaller table is scanned as quickly as an index is searched.
const INDEX_ROWS: usize = 4096;
/// The index is trained again once the table has grown by this factor.
const REGROWTH: usize = 4;
/// A search looks into at least one in so many of the index's partitions.
const PROBED_SHARE: usize = 5;
const FEWEST_PROBES: usize = 16;
/// Lance's futures are large, and more so when lightly optimised.
const STACK_BYTES: usize = 16 << 20;

/// Stands for a namespace. A collision would cost time but leak nothing, as every row is checked against the
/// index.
fn namespace_number(namespace: &str) -> i64 {
    (digest(&[namespace]) >> 1) as i64
}

/// Where a namespace's group lies in that number.
const GROUP_SHIFT: u32 = 47;

/// Joins conditions by halves, as Lance's parser would run out of stack on a long chain.
fn any(conditions: &[String]) -> String {
    match conditions {
        [] => "FALSE".to_owned(),
        [only] => only.clone(),
        _ => {
            let (first, second) = conditions.split_at(conditions.len() / 2);
            format!("({} OR {})", any(first), any(second))
        }
    }
}

/// One row.
pub(crate) struct Chunk {
    pub key: Key,
    pub revision: Sequence,
    pub index: usize,
    /// Empty unless it was asked for.
    vector: Vec<f32>,
}

pub(crate) struct VectorView {
    table: Table,
    dimension: usize,
    position: AtomicI64,
    /// Held while writing. Counts the commits since the last compaction.
    commits: Mutex<usize>,
    /// Shared by those who read, so that an erasure can wait for them before it deletes the old versions.
    reading: RwLock<()>,
    /// A namespace has been searched here, so an index is worth its upkeep.
    is_index_wanted: AtomicBool,
    /// The rows that the table had when its index was trained; 0 if it has none.
    trained_on: AtomicUsize,
    executor: Executor,
}

/// Runs Lance's futures for callers that may themselves be inside any runtime, or none.
struct Executor(Option<Runtime>);

impl Executor {
    fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = lancedb::Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = mpsc::channel();
        if let Some(runtime) = &self.0 {
            runtime.spawn(async move { drop(reply.send(work.await)) });
        }
        Ok(answer.recv().map_err(|_| Error::view("vector", "its task stopped"))??)
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl VectorView {
    pub fn open(folder: &Path, dimension: usize) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .thread_name("lance")
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build();
        let executor = Executor(Some(runtime.map_err(|error| Error::view("vector", error))?));
        let address =
            folder.to_str().ok_or_else(|| Error::file(folder, "the path is not valid UTF-8"))?.to_owned();
        let (table, positions, indexed, versions) = executor.run(async move {
            let database = lancedb::connect(&address).execute().await?;
            let table = match database.open_table(TABLE).execute().await {
                Err(lancedb::Error::TableNotFound { .. }) => {
                    database.create_empty_table(TABLE, schema(dimension)).execute().await?
                }
                opened => opened?,
            };
            let positions: Vec<_> =
                table.query().select(Select::columns(&["position"])).execute().await?.try_collect().await?;
            let indexed = table.index_stats(INDEX).await?.map_or(0, |index| index.num_indexed_rows);
            // The count goes on from earlier processes, each of which may have made only a few commits.
            let versions = table.list_versions().await?.len();
            Ok((table, positions, indexed, versions))
        })?;
        let position =
            positions.iter().flat_map(|batch| numbers(batch, "position")).copied().max().unwrap_or(0);
        Ok(Self {
            table,
            dimension,
            position: position.into(),
            commits: Mutex::new(versions),
            reading: RwLock::default(),
            is_index_wanted: (indexed > 0).into(),
            trained_on: indexed.into(),
            executor,
        })
    }

    /// Every change up to this one is in the table.
    pub fn position(&self) -> Sequence {
        self.position.load(Ordering::Acquire)
    }

    /// Applies the next batch of the ledger's changes. Returns whether there were any.
    pub fn advance(&self, ledger: &dyn Ledger) -> Result<bool> {
        let mut commits = self.commits.lock();
        let (reader, position) = (ledger.read()?, self.position());
        let changes = reader.changes(None, position, BATCH)?;
        let Some(reached) = changes.last().map(|change| change.sequence) else { return Ok(false) };
        let changed: BTreeMap<_, _> = changes
            .iter()
            .filter_map(|change| Some((change.key?, namespace_number(&change.namespace))))
            .collect();
        let mut rows = Vec::new();
        for (&key, &namespace) in &changed {
            rows.extend(reader.vectors(key)?.map(|vectors| (namespace, vectors)));
        }
        drop(reader);
        // The embedder has changed, and this view is about to be replaced.
        if self.dimension != crate::ledger::dimension(&*ledger.read()?)? {
            return Ok(false);
        }

        // A key is the number of the change that made it, so only earlier ones can have rows. A crash
        // between the two commits leaves the position where it was, and both are done again.
        let outdated: Vec<_> =
            changed.keys().take_while(|&&key| key <= position).map(Key::to_string).collect();
        let (table, batch) = (self.table.clone(), self.batch(&rows, reached)?);
        *commits += 1;
        let compacts = *commits >= COMMITS_BETWEEN_COMPACTIONS;
        self.executor.run(async move {
            failpoint("before-vectors");
            if !outdated.is_empty() {
                table.delete(format!("key IN ({})", outdated.join(",")).as_str()).await?;
                failpoint("vectors-half-replaced");
            }
            if batch.num_rows() > 0 {
                table.add(batch).execute().await?;
            }
            Ok(())
        })?;
        failpoint("after-vectors");
        self.position.store(reached, Ordering::Release);
        if compacts {
            *commits = 0;
            self.compact(CompactionOptions::default().materialize_deletions_threshold)?;
            // A search may still be reading a version from a moment ago.
            self.prune(TimeDelta::minutes(1))?;
        }
        Ok(true)
    }

    /// Takes deleted vectors out of the files, by rewriting the fragments that hold any.
    pub fn erase(&self, ledger: &dyn Ledger, groups: &BTreeSet<Group>) -> Result<()> {
        // An emptied namespace loses its changes, perhaps before they got here. So the rows go that are older than
        // all the changes that their namespace has now.
        let mut commits = self.commits.lock();
        let reader = ledger.read()?;
        let spaces = groups.iter().map(|&group| i64::from(group) << GROUP_SHIFT);
        let spaces =
            spaces.map(|first| format!("space BETWEEN {first} AND {}", first | ((1 << GROUP_SHIFT) - 1)));
        let (spaces, mut kept) = (Vec::from_iter(spaces), Vec::new());
        for namespace in reader.namespaces()?.iter().filter(|namespace| groups.contains(&group_of(namespace)))
        {
            let (space, first) = (namespace_number(namespace), reader.changes(Some(namespace), 0, 1)?);
            kept.extend(
                first.iter().map(|first| format!("(space = {space} AND position >= {})", first.sequence)),
            );
        }
        drop(reader);
        let (table, gone) = (self.table.clone(), format!("{} AND NOT {}", any(&spaces), any(&kept)));
        self.executor.run(async move { table.delete(gone.as_str()).await })?;
        self.compact(0.0)?;
        *commits = 0;
        let _no_readers = self.reading.write();
        self.prune(TimeDelta::zero())
    }

    /// Notes that the table is being searched, so that it gets an index. Returns true the first time.
    pub fn ask_for_index(&self) -> bool {
        !self.is_index_wanted.swap(true, Ordering::Relaxed)
    }

    /// Whether searches go through an index.
    pub fn is_indexed(&self) -> bool {
        self.trained_on.load(Ordering::Relaxed) > 0
    }

    /// Trains the index, if one is wanted and the table has outgrown the last.
    pub fn train_index(&self) -> Result<()> {
        if !self.is_index_wanted.load(Ordering::Relaxed) {
            return Ok(());
        }
        let _guard = self.commits.lock();
        let (table, due_at) =
            (self.table.clone(), INDEX_ROWS.max(REGROWTH * self.trained_on.load(Ordering::Relaxed)));
        let trained_on = self.executor.run(async move {
            let rows = table.count_rows(None).await?;
            if rows < due_at {
                return Ok(None);
            }
            let index = IvfSqIndexBuilder::default()
                .distance_type(DistanceType::L2)
                .num_partitions(rows.isqrt() as u32 / 2)
                .sample_rate(64)
                .max_iterations(15);
            table.create_index(&[VECTOR], Index::IvfSq(index)).name(INDEX.to_owned()).execute().await?;
            table.create_index(&["space"], Index::Bitmap(Default::default())).execute().await?;
            Ok(Some(rows))
        })?;
        trained_on.into_iter().for_each(|rows| self.trained_on.store(rows, Ordering::Relaxed));
        Ok(())
    }

    /// Merges small fragments, rewrites those with over this share of deleted rows, and takes new rows into the index.
    fn compact(&self, deleted_share: f32) -> Result<()> {
        let (table, is_indexed) = (self.table.clone(), self.is_indexed());
        let options = CompactionOptions {
            target_rows_per_fragment: FRAGMENT_ROWS,
            materialize_deletions_threshold: deleted_share,
            ..CompactionOptions::default()
        };
        self.executor.run(async move {
            table.optimize(OptimizeAction::Compact { options, remap_options: None }).await?;
            if is_indexed {
                table.optimize(OptimizeAction::Index(Default::default())).await?;
            }
            Ok(())
        })
    }

    /// Deletes old versions, and any files of a commit that was cut short. No other commit may be under way.
    fn prune(&self, older_than: TimeDelta) -> Result<()> {
        let (table, older_than) = (self.table.clone(), Some(older_than));
        let prune = OptimizeAction::Prune {
            older_than,
            delete_unverified: Some(true),
            error_if_tagged_old_versions: None,
        };
        self.executor.run(async move { table.optimize(prune).await.map(drop) })
    }

    fn batch(&self, rows: &[(i64, Vectors)], position: Sequence) -> Result<RecordBatch> {
        let chunks = rows.iter().flat_map(|(namespace, vectors)| {
            (0..vectors.values.len() / self.dimension)
                .map(move |chunk| [*namespace, vectors.key, vectors.revision, chunk as i64, position])
        });
        let chunks: Vec<_> = chunks.collect();
        let mut columns: Vec<ArrayRef> = (0..NUMBERS.len())
            .map(|column| Arc::new(Int64Array::from_iter_values(chunks.iter().map(|row| row[column]))) as _)
            .collect();
        let values = Float32Array::from_iter_values(
            rows.iter().flat_map(|(_, vectors)| vectors.values.iter().copied()),
        );
        let failed = |error| Error::view("vector", error);
        columns.push(Arc::new(
            FixedSizeListArray::try_new(item(), self.dimension as i32, Arc::new(values), None)
                .map_err(failed)?,
        ));
        RecordBatch::try_new(schema(self.dimension), columns).map_err(failed)
    }

    /// A namespace's vectors, by key.
    pub fn all_of(&self, namespace: &str) -> Result<HashMap<Key, Vectors>> {
        let query = self.table.query().only_if(format!("space = {}", namespace_number(namespace)));
        let _reading = self.reading.read();
        let batches = self.executor.run(async move { query.execute().await?.try_collect().await })?;
        let mut chunks = self.chunks(batches);
        chunks.sort_by_key(|chunk| (chunk.key, chunk.index));
        let mut found = HashMap::new();
        for Chunk { key, revision, vector, .. } in chunks {
            found.entry(key).or_insert(Vectors { key, revision, values: Vec::new() }).values.extend(vector);
        }
        Ok(found)
    }

    /// A namespace's chunks nearest to `vector`.
    pub fn nearest(&self, namespace: &str, vector: &[f32], count: usize) -> Result<Vec<Chunk>> {
        let probes = FEWEST_PROBES.max(self.trained_on.load(Ordering::Relaxed).isqrt() / 2 / PROBED_SHARE);
        // Between unit vectors, this distance orders as the cosine does.
        let query = self
            .table
            .vector_search(vector)?
            .distance_type(DistanceType::L2)
            .maximum_nprobes(None)?
            .minimum_nprobes(probes)?;
        let query = query.select(Select::columns(&["key", "revision", "chunk", "_distance"]));
        let query = query.only_if(format!("space = {}", namespace_number(namespace))).limit(count);
        let _reading = self.reading.read();
        let batches = self.executor.run(async move { query.execute().await?.try_collect().await })?;
        Ok(self.chunks(batches))
    }

    fn chunks(&self, batches: Vec<RecordBatch>) -> Vec<Chunk> {
        let mut chunks = Vec::new();
        for batch in &batches {
            let lists = batch.column_by_name(VECTOR).and_then(|column| column.as_fixed_size_list_opt());
            let values = lists.and_then(|lists| lists.values().as_primitive_opt::<Float32Type>());
            let mut vectors = values.into_iter().flat_map(|values| values.values().chunks(self.dimension));
            let columns =
                numbers(batch, "key").iter().zip(numbers(batch, "revision")).zip(numbers(batch, "chunk"));
            chunks.extend(columns.map(|((&key, &revision), &index)| Chunk {
                key,
                revision,
                index: index as usize,
                vector: vectors.next().unwrap_or_default().to_vec(),
            }));
        }
        chunks
    }
}

fn item() -> Arc<Field> {
    Arc::new(Field::new_list_field(DataType::Float32, true))
}

fn schema(dimension: usize) -> Arc<Schema> {
    let vector = Field::new(VECTOR, DataType::FixedSizeList(item(), dimension as i32), false);
    let numbers = NUMBERS.iter().map(|name| Field::new(*name, DataType::Int64, false));
    Arc::new(Schema::new(numbers.chain([vector]).collect::<Vec<_>>()))
}

fn numbers<'a>(batch: &'a RecordBatch, name: &str) -> &'a [i64] {
    batch
        .column_by_name(name)
        .and_then(|column| column.as_primitive_opt::<Int64Type>())
        .map_or(&[], |column| column.values())
}
