use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread::JoinHandle;

use crate::{Error, Result};

type Job<M> = Box<dyn FnOnce(&mut M) + Send>;

/// A thread that owns models, which are not `Sync`. Jobs run in turn and callers send one small
/// batch at a time, so a search waits for one batch of an import, never for all of it.
pub(crate) struct ModelThread<M> {
    running: Option<(mpsc::Sender<Job<M>>, JoinHandle<()>)>,
}

impl<M: Default + 'static> ModelThread<M> {
    pub fn spawn(name: &str) -> Self {
        let (jobs, queue) = mpsc::channel::<Job<M>>();
        let thread = std::thread::Builder::new().name(name.to_owned()).spawn(move || {
            let mut models = M::default();
            for job in queue {
                job(&mut models);
            }
        });
        Self { running: thread.ok().map(|thread| (jobs, thread)) }
    }

    pub fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut M) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let stopped = || Error::Inference("its thread is not running".to_owned());
        let (reply, answer) = mpsc::channel();
        let guarded: Job<M> = Box::new(move |models| {
            // Set by each job, so that an idle thread never calls libtorch.
            let _inference_only = tch::no_grad_guard();
            // tch reports libtorch's errors, such as a failed allocation, by panicking.
            let result = catch_unwind(AssertUnwindSafe(|| job(models))).unwrap_or_else(|panic| {
                let cause = panic.downcast_ref::<String>().and_then(|text| text.lines().next());
                Err(Error::Inference(cause.unwrap_or("libtorch gave no cause").to_owned()))
            });
            let _ = reply.send(result);
        });
        let (jobs, _) = self.running.as_ref().ok_or_else(stopped)?;
        jobs.send(guarded).map_err(|_| stopped())?;
        answer.recv().map_err(|_| stopped())?
    }
}

impl<M> Drop for ModelThread<M> {
    /// Tensors must be freed before libtorch's own teardown at exit.
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.running.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}
