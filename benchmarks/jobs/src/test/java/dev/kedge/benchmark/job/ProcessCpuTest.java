package dev.kedge.benchmark.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ProcessCpuTest {

    @Test
    void countsAChildWhileItRunsAndAfterItHasEnded() throws IOException, InterruptedException {
        String child = "i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done; echo worked; read line";
        Process server = new ProcessBuilder("sh", "-c", "(" + child + "); echo ended; read line").start();
        try (BufferedReader output = server.inputReader()) {
            assertThat(output.readLine()).isEqualTo("worked");
            long childNanos = server.children()
                    .mapToLong(
                            each -> each.info().totalCpuDuration().orElseThrow().toNanos())
                    .sum();
            assertThat(childNanos).isPositive();
            assertThat(ProcessCpu.nanos(server.pid()).orElseThrow()).isBetween(childNanos, childNanos * 3 / 2);

            server.outputWriter().append('\n').flush();
            assertThat(output.readLine()).isEqualTo("ended");
            assertThat(ProcessCpu.nanos(server.pid()).orElseThrow()).isBetween(childNanos, childNanos * 3 / 2);
        } finally {
            server.getOutputStream().close();
            server.waitFor();
        }
        assertThat(ProcessCpu.nanos(server.pid())).isEmpty();
    }
}
