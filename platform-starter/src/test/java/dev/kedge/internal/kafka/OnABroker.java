package dev.kedge.internal.kafka;

import org.junit.jupiter.api.AfterEach;

/** Gives each test an application of its own on the shared broker, so that tests can run side by side. */
abstract class OnABroker {

    final App app = new App();

    @AfterEach
    void stopApplication() {
        app.close();
    }
}
