pub use sum::sum;
