//! What a result may hold beside JSON.
