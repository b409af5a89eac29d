package dev.belay.console;

import dev.belay.Belay;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.ConfigurableApplicationContext;

/** A console that is being served, and the way to sign in to it. */
record Site(URI url, Function<ConsoleUser, URI> login, Runnable stop) {
    static Site ofItsOwn(Belay belay) {
        BelayConsole console = BelayConsole.builder(belay).start();
        return new Site(console.url(), console::loginUrl, console::close);
    }

    @EnableAutoConfiguration
    static class Shop {}

    /** Mounted as the starter mounts it. The starter depends on this module, so it cannot be used here. */
    static Site inSpring(Belay belay) {
        HttpServlet console = BelayConsole.builder(belay)
                .authenticator(request ->
                        Optional.ofNullable((ConsoleUser) request.getSession().getAttribute("user")))
                .servlet();
        Login login = new Login();
        ConfigurableApplicationContext application = new SpringApplicationBuilder(Shop.class)
                .properties("server.address=127.0.0.1", "server.port=0", "server.servlet.context-path=/shop")
                .properties(
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off",
                        "spring.main.lazy-initialization=true")
                .initializers(context -> {
                    context.getBeanFactory()
                            .registerSingleton("console", new ServletRegistrationBean<>(console, "/belay/*"));
                    context.getBeanFactory().registerSingleton("login", new ServletRegistrationBean<>(login, "/login"));
                })
                .run();
        URI shop = URI.create(
                "http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port") + "/shop/");
        return new Site(
                shop.resolve("belay/"), user -> shop.resolve("login?user=" + login.admit(user)), application::close);
    }

    private static final class Login extends HttpServlet {
        private static final long serialVersionUID = 1L;

        private final transient List<ConsoleUser> users = new CopyOnWriteArrayList<>();

        int admit(ConsoleUser user) {
            users.add(user);
            return users.indexOf(user);
        }

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            request.getSession().setAttribute("user", users.get(Integer.parseInt(request.getParameter("user"))));
            response.sendRedirect("belay/");
        }
    }
}
