package dev.kedge.benchmark.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class LauncherTest {

    private final Path release = Path.of("release.jar").toAbsolutePath();

    @Test
    void anotherStarterTakesThePlaceOfThisTrees() {
        Path own = Path.of("kedge", "platform-starter", "target", "classes");

        assertThat(Launcher.withStarter("spring.jar" + File.pathSeparator + own, release))
                .isEqualTo(release + File.pathSeparator + "spring.jar");
    }

    @Test
    void aStarterThatCannotBeTakenOutIsRefused() {
        assertThatIllegalStateException().isThrownBy(() -> Launcher.withStarter("starter.jar", release));
    }
}
