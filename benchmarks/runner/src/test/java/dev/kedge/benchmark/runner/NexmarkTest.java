package dev.kedge.benchmark.runner;

import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.kedge.benchmark.job.nexmark.Generator;
import dev.kedge.testbed.DatabaseProduct;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@Tag("slow")
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
class NexmarkTest {

    @Test
    void kedgeAnswersEveryQueryAsBatchSqlDoes() {
        Options options = new Options();
        options.events = Generator.FEWEST_EVENTS;
        options.only = Pattern.compile("Kedge");
        options.out = Path.of("target", "results");

        try (Servers servers = new Servers(DatabaseProduct.POSTGRESQL)) {
            assertThatNoException().isThrownBy(new Nexmark(new Launcher(Path.of(".."), options), servers)::check);
        }
    }
}
