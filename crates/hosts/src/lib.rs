//! Each agent client's payloads, answers and settings.
