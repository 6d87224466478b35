pub mod allocation;
pub mod views;
