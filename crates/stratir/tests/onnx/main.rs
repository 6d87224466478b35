//! ONNX models, from their bytes to their results. Each test builds its own model.

mod builder;
mod commands;
mod import;
