package dev.kedge.internal.observe;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** The jars are really left out: a loader that only hides names would not show a class that fails to link. */
class OptionalLibrariesTest {

    private static final String ALWAYS_LEFT_OUT =
            "spring-web|spring-boot-web|tomcat|reactor|micrometer-tracing|opentelemetry|jdbc|spring-boot-sql|Hikari";

    /** Sends an order through the topology, and lists which of the optional beans there are. */
    public static final class Application implements Callable<String> {

        @Override
        public String call() throws Exception {
            try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
                context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new MapPropertySource(
                                "test", Map.of("management.endpoints.web.exposure.include", "*")));
                context.register(ObservedApp.class, WebApp.Open.class, WebApp.Alone.class);
                context.refresh();
                ObservedApp.Script script = context.getBean(ObservedApp.Script.class);
                script.send("France", 1);
                script.send("France", 0);
                script.awaitFinished();
                return String.join(
                        " ",
                        Stream.of("kedgeMeters", "topologyHealthIndicator", "topologyEndpoint")
                                .filter(context::containsBean)
                                .toList());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "actuator|boot-health|boot-micrometer|micrometer-core|micrometer-registry|micrometer-jakarta, ''",
        "actuator|boot-micrometer, kedgeMeters topologyHealthIndicator",
        "boot-health|boot-micrometer|micrometer-core|micrometer-registry|micrometer-jakarta, topologyEndpoint"
    })
    void theTopologyRunsAndIsReportedOnByWhatIsLeft(String leftOut, String beans) throws Exception {
        List<URL> kept = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path path = Path.of(entry);
            if (!entry.isEmpty()
                    && !path.getFileName().toString().matches(".*(" + leftOut + "|" + ALWAYS_LEFT_OUT + ").*")) {
                kept.add(path.toUri().toURL());
            }
        }
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(kept.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            Callable<?> application = (Callable<?>) loader.loadClass(Application.class.getName())
                    .getConstructor()
                    .newInstance();
            assertThat(application.call()).isEqualTo(beans);
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }
}
