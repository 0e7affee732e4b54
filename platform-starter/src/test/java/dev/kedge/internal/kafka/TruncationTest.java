package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.testbed.KafkaBroker;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker comes back without the second half of its logs, under a new leader epoch, as after an unclean election. */
@Tag("slow")
class TruncationTest {

    private static final int HALF = 500;

    @TempDir
    Path data;

    private final List<Reader> readers = new ArrayList<>();

    @Test
    void readingGoesOnWhereTheLogsDivergeWhetherTheApplicationWasStoppedOrRunning() throws IOException {
        try (KafkaBroker broker =
                KafkaBroker.builder().property("log.dirs", data.toString()).start()) {
            try {
                for (String protocol : List.of("classic", "consumer")) {
                    readers.add(new Reader(broker, protocol, true, 1000));
                    readers.add(new Reader(broker, protocol, true, 100));
                    readers.add(new Reader(broker, protocol, false, 1000));
                }
                readers.forEach(Reader::readAll);

                broker.stop();
                for (Reader reader : readers) {
                    reader.truncate();
                }
                broker.start();

                readers.forEach(Reader::goOn);
                SoftAssertions.assertSoftly(softly -> readers.forEach(reader -> softly.assertThat(reader.news())
                        .as(reader.description)
                        .isEqualTo(App.numbered("new", reader.written))));
            } finally {
                readers.forEach(reader -> reader.app.close());
            }
        }
    }

    private final class Reader {
        final App app;
        final String description;
        final int written;
        private final boolean stops;
        private final Path segment;
        private final long half;
        private final App.Replica first;

        Reader(KafkaBroker broker, String protocol, boolean stops, int written) throws IOException {
            this.app = new App(broker).with("spring.kafka.consumer.properties.group.protocol=" + protocol);
            this.description = "%s, %s, %d written".formatted(protocol, stops ? "stopped" : "running", written);
            this.stops = stops;
            this.written = written;
            this.segment = data.resolve(app.in + "-0").resolve("0".repeat(20) + ".log");
            app.partitions(1).send(0, App.numbered("kept", HALF));
            this.half = Files.size(segment);
            app.send(0, App.numbered("cut", HALF));
            this.first = app.start(Probe.BEANS);
        }

        void readAll() {
            app.awaitNoLag();
            assertThat(first.probe().seen).hasSize(2 * HALF);
            first.probe().seen.clear();
            if (stops) {
                first.close();
            }
        }

        void truncate() throws IOException {
            try (FileChannel log = FileChannel.open(segment, WRITE)) {
                log.truncate(half);
            }
            try (DirectoryStream<Path> derived = Files.newDirectoryStream(segment.getParent(), "*.{*index,snapshot}")) {
                for (Path file : derived) {
                    Files.delete(file);
                }
            }
        }

        void goOn() {
            app.send(0, App.numbered("new", written));
            if (stops) {
                app.start(first.probe(), Probe.BEANS);
            }
        }

        List<String> news() {
            eventually().ignoreExceptions().until(() -> app.committed(0) == HALF + written);
            return first.probe().values();
        }
    }
}
