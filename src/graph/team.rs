//! Workers that run the same search without shared memory.

use std::future::poll_fn;
use std::ops::Range;
use std::task::{Poll, Waker};

use crate::error::Result;

/// One worker's view of the others. All of them come to the same calls in the same order.
pub trait Team {
    /// This worker's rank, and how many there are.
    fn share(&self) -> (u32, u32);

    /// Gives every other worker a copy.
    fn send(&self, words: &[u32]) -> Result<()>;

    /// Takes the oldest that `rank` has sent, if there is any. Else it wakes `waker` when there may be.
    fn try_receive(&self, rank: u32, words: &mut [u32], waker: &Waker) -> bool;
}

impl dyn Team + '_ {
    /// The part of `items` that falls to `rank`.
    pub fn part(&self, items: usize, rank: u32) -> Range<usize> {
        let start =
            |rank: u32| (items as u64 * u64::from(rank) / u64::from(self.share().1)) as usize;
        start(rank)..start(rank + 1)
    }

    /// Each worker has finished its own part of `items` equal items. This fetches the others.
    pub async fn pool(&self, words: &mut [u32], items: usize) -> Result<()> {
        let ((own, ranks), width) = (self.share(), words.len() / items);
        let words_of = |rank| {
            let part = self.part(items, rank);
            part.start * width..part.end * width
        };
        self.send(&words[words_of(own)])?;
        for rank in (0..ranks).filter(|&rank| rank != own) {
            poll_fn(|context| {
                match self.try_receive(rank, &mut words[words_of(rank)], context.waker()) {
                    true => Poll::Ready(()),
                    false => Poll::Pending,
                }
            })
            .await;
        }
        Ok(())
    }
}
