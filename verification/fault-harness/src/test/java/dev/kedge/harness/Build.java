package dev.kedge.harness;

import java.nio.file.Path;
import java.util.Objects;

/** A source tree of Kedge that has been built. */
record Build(Path root) {

    static Build current() {
        return new Build(Shop.ROOT);
    }

    static Build released() {
        return new Build(Path.of(Objects.requireNonNull(
                System.getProperty("released.dir"), "Run this test through .ci/released, which builds the release")));
    }

    Path classes(String module) {
        return root.resolve(module).resolve("target/classes");
    }

    Path example() {
        return root.resolve("app-example/target/app-example.jar");
    }
}
