package example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;

/** An application with nothing but the starter. */
@EnableAutoConfiguration
public class Bare {
    public static void main(String[] args) {
        SpringApplication.run(Bare.class, args).close();
    }
}
