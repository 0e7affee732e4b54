package dev.kedge.internal.observe;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.CsrfConfigurer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.csrf.CookieServerCsrfTokenRepository;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.security.web.server.csrf.ServerCsrfTokenRequestAttributeHandler;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** The page under Spring Security, with each usual way to keep the CSRF token. */
@EnabledIf(
        value = "dev.kedge.internal.observe.Browser#available",
        disabledReason = "needs chromium and chromium-driver")
@ExtendWith(OutputCaptureExtension.class)
@Tag("slow")
class SecuredPageTest {

    private static final String HERE = "dev.kedge.internal.observe.SecuredPageTest$";

    private static Browser browser;

    /** Spring Boot's own rules, which keep the token in the session. */
    static final class Session {}

    static final class SinglePage {
        @Bean
        SecurityFilterChain rules(HttpSecurity http) {
            return signedIn(http.csrf(CsrfConfigurer::spa));
        }
    }

    /** It sets the cookie, but takes only a masked token. */
    static final class Cookie {
        @Bean
        SecurityFilterChain rules(HttpSecurity http) {
            return signedIn(http.csrf(csrf -> csrf.csrfTokenRepository(CookieCsrfTokenRepository.withHttpOnlyFalse())));
        }
    }

    static final class ReactiveCookie {
        @Bean
        SecurityWebFilterChain rules(ServerHttpSecurity http) {
            return http.authorizeExchange(all -> all.anyExchange().authenticated())
                    .formLogin(Customizer.withDefaults())
                    .csrf(csrf -> csrf.csrfTokenRepository(CookieServerCsrfTokenRepository.withHttpOnlyFalse())
                            .csrfTokenRequestHandler(new ServerCsrfTokenRequestAttributeHandler()))
                    .build();
        }

        /** The cookie is written only once the token is asked for. */
        @Bean
        WebFilter csrfCookie() {
            return (exchange, chain) -> exchange.getAttributeOrDefault(CsrfToken.class.getName(), Mono.empty())
                    .then(chain.filter(exchange));
        }
    }

    private static SecurityFilterChain signedIn(HttpSecurity http) {
        return http.authorizeHttpRequests(all -> all.anyRequest().authenticated())
                .formLogin(Customizer.withDefaults())
                .build();
    }

    @BeforeAll
    static void openBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void closeBrowser() {
        browser.close();
    }

    @ParameterizedTest
    @CsvSource({
        "servlet, Session, OPERATOR, secret",
        "servlet, SinglePage, VIEWER, ******",
        "servlet, Cookie, OPERATOR, secret",
        "reactive, ReactiveCookie, VIEWER, ******"
    })
    void aUserWhoSignsInSeesWhatTheRoleAllowsAndWritesWithTheTokenAlone(
            String type, String rules, String role, String merchant, CapturedOutput log) throws Exception {
        try (WebApp app = WebApp.start(
                type,
                new SpringApplicationBuilder(ObservedApp.class, WebApp.Alone.class, Class.forName(HERE + rules)),
                "spring.security.user.name=ann",
                "spring.security.user.password=open-sesame",
                "spring.security.user.roles=" + role,
                "management.endpoint.topology.access=unrestricted",
                "management.endpoint.topology.show-values=when-authorized",
                "management.endpoint.topology.roles=" + (type.equals("servlet") ? "OPERATOR" : "ROLE_OPERATOR"))) {
            app.script().send("secret", 0);
            assertThat(app.get("/topology").statusCode()).isIn(302, 401);
            browser.open(app.actuator() + "/topology/ui");
            browser.type("#username", "ann");
            browser.type("#password", "open-sesame", Keys.ENTER);

            browser.click(".node[data-component='orders']");
            browser.openTab("Failures");
            browser.expect(".sheet", merchant);
            assertThat(browser.driver.executeAsyncScript("""
                            fetch('pause', { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: '{"spout":"orders"}' })
                                .then(response => arguments[0](response.status));
                            """))
                    .as("a write without the token")
                    .isEqualTo(403L);

            browser.operate("[data-operation='pause']", "will take in nothing more");
            browser.expect("h1", "orders paused");
            assertThat(log.getOut()).contains("ann asks for pause {spout=orders}");
        }
    }
}
