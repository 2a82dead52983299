//! A paced kernel that JS advances one slice at a time. Freeing it aborts the kernel.

use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::pace::Pacer;

#[wasm_bindgen]
pub struct Job {
    kernel: Pin<Box<dyn Future<Output = Result<JsValue>>>>,
    pacer: Rc<Pacer>,
}

impl Job {
    pub fn new<T: Into<JsValue>>(kernel: impl AsyncFnOnce(&Pacer) -> Result<T> + 'static) -> Self {
        let pacer = Rc::new(Pacer::default());
        let shared = Rc::clone(&pacer);
        Self { kernel: Box::pin(async move { kernel(&shared).await.map(T::into) }), pacer }
    }
}

#[wasm_bindgen]
impl Job {
    /// Runs for about a millisecond. Gives the result, or `undefined` if there is more to do.
    pub fn advance(&mut self) -> Result<JsValue> {
        match self.kernel.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => result,
            Poll::Pending => Ok(JsValue::UNDEFINED),
        }
    }

    pub fn progress(&self) -> f64 {
        self.pacer.progress()
    }
}
