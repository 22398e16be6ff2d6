//! Dense linear algebra and statistics shared by the services.
