package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Figures;
import dev.kedge.benchmark.job.Job;
import dev.kedge.benchmark.job.Trial;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs one entry in a JVM of its own. */
record Launcher(Path modules, Options options) {

    /** The same for every contender. */
    static final List<String> JVM_FLAGS = List.of("-XX:+UseParallelGC", "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch");

    private static final Duration REPEAT_TIME = Duration.ofSeconds(2);

    /** A contender that stalls ends itself much sooner. */
    private static final Duration PATIENCE = Duration.ofDays(1);

    /**
     * @param directory gets the trial, its output and its result
     * @throws IllegalStateException with the end of its output, if it fails or its answer is wrong
     */
    Figures run(Job.Kind job, Entry entry, Trial.Servers servers, Path directory) throws IOException {
        Files.createDirectories(directory);
        Trial trial = new Trial(
                job,
                entry.contender(),
                entry.size(),
                options.repeats,
                options.scaled(entry.program().warmUp),
                options.scaled(REPEAT_TIME),
                servers,
                properties(entry, servers),
                directory.resolve("result.json").toString());
        Path trialFile = directory.resolve("trial.json");
        trial.writeTo(trialFile);
        try (Scratch temporary = Scratch.create("kedge-benchmark-")) {
            ChildJvm jvm = start(
                    entry.program(), entry.program().mainClass, JVM_FLAGS, temporary.path(), directory, trialFile);
            if (jvm.awaitExit(PATIENCE) != 0) {
                throw new IllegalStateException(
                        entry.label() + " failed. " + jvm.logFile() + " ends with:\n" + jvm.logTail());
            }
        }
        return trial.result();
    }

    /** @param directory gets its output, and its flight recording */
    ChildJvm start(
            Entry.Program program,
            String mainClass,
            List<String> jvmFlags,
            Path temporary,
            Path directory,
            Path argument)
            throws IOException {
        Path log = directory.resolve("output.log");
        Files.deleteIfExists(log);
        List<String> flags = new ArrayList<>(jvmFlags);
        flags.add("-Djava.io.tmpdir=" + temporary);
        if (options.jfr) {
            flags.add("-XX:+UnlockDiagnosticVMOptions");
            flags.add("-XX:+DebugNonSafepoints");
            flags.add("-XX:StartFlightRecording=settings=profile,filename=" + directory.resolve("profile.jfr"));
        }
        return ChildJvm.start(log, flags, List.of("-cp", classPath(program), mainClass), List.of(argument.toString()));
    }

    private String classPath(Entry.Program program) throws IOException {
        Path target = modules.resolve(program.module).resolve("target");
        String libraries = Files.readString(target.resolve("classpath.txt"));
        if (program == Entry.Program.KEDGE && options.kedge != null) {
            libraries = withStarter(libraries, options.kedge);
        }
        return target.resolve("classes") + File.pathSeparator + libraries;
    }

    /** This tree's starter is taken out, so that none of its classes or resources can stand in for the other's. */
    static String withStarter(String classPath, Path starter) {
        Path own = Path.of("platform-starter", "target", "classes");
        List<String> entries = new ArrayList<>(List.of(classPath.split(File.pathSeparator, -1)));
        if (!entries.removeIf(entry -> Path.of(entry).endsWith(own))) {
            throw new IllegalStateException("Cannot replace the starter: " + own + " is not on the class path");
        }
        entries.add(0, starter.toAbsolutePath().toString());
        return String.join(File.pathSeparator, entries);
    }

    Map<String, String> properties(Entry entry, Trial.Servers servers) {
        Map<String, String> properties = new HashMap<>(entry.properties());
        if (!servers.kafka().isEmpty()) {
            properties.put("spring.application.name", servers.group());
            properties.put("spring.kafka.bootstrap-servers", servers.kafka());
            properties.put("benchmark.topic", servers.topic());
            properties.put("benchmark.results-topic", servers.resultsTopic());
        }
        if (servers.jdbcUrl().isEmpty()) {
            properties.merge(
                    "spring.autoconfigure.exclude",
                    "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration",
                    (others, own) -> others + ',' + own);
        } else {
            properties.put("spring.datasource.url", servers.jdbcUrl());
        }
        properties.putAll(options.settings);
        return properties;
    }
}
