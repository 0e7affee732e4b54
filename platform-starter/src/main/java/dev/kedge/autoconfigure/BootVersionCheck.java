package dev.kedge.autoconfigure;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Stops start-up on a Spring Boot that is too old, before a missing class does. It uses nothing that those versions lack.
 */
final class BootVersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if (context.getEnvironment().getProperty("kedge.enabled", Boolean.class, true)) {
            check(SpringBootVersion.getVersion());
        }
    }

    /** @param version null in an old Boot whose jar has been repackaged */
    static void check(@Nullable String version) {
        if (version != null && version.matches("[123]\\..*")) {
            throw new IllegalStateException(
                    "Kedge works with Spring Boot 4.0, 4.1 and 4.2, but this application runs on " + version);
        }
    }
}
