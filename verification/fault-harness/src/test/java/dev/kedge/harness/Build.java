package dev.kedge.harness;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;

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

    /** Writes a jar with this build's example, as it was compiled and configured, and the other build's libraries. */
    Path exampleOn(Build other, Path directory) throws IOException {
        Path jar = Files.copy(other.example(), directory.resolve("example.jar"));
        try (FileSystem entries = FileSystems.newFileSystem(jar)) {
            Path classes = entries.getPath("BOOT-INF/classes");
            try (Stream<Path> others = Files.walk(classes)) {
                for (Path file : others.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
            Path own = classes("app-example");
            try (Stream<Path> files = Files.walk(own)) {
                for (Path file : files.toList()) {
                    Files.copy(file, classes.resolve(own.relativize(file).toString()));
                }
            }
        }
        return jar;
    }
}
