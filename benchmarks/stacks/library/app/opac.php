<?php
// The public catalogue: search, title pages, sign-in, loans and renewals.
$settings = parse_ini_file('/srv/library/etc/opac.ini');

class UpstreamError extends RuntimeException {}

function fetch(string $url, array $options = []): string
{
    $curl = curl_init($url);
    curl_setopt_array($curl, $options + [CURLOPT_RETURNTRANSFER => true, CURLOPT_TIMEOUT => 3]);
    $body = curl_exec($curl);
    $status = curl_getinfo($curl, CURLINFO_RESPONSE_CODE);
    if ($body === false || $status >= 400) {
        throw new UpstreamError("$url: " . (curl_error($curl) ?: "HTTP $status"));
    }
    return $body;
}

function api(string $service, string $path, array $options = []): array
{
    return json_decode(fetch("http://$service.library.internal:8000$path", $options), true);
}

function jacket(int $id): string
{
    return fetch("http://api.coverart.example/v2/jackets/$id", [CURLOPT_PROXY => 'proxy.library.internal:3128']);
}

function heading(string $title, string $author): string
{
    return '<h2>' . htmlspecialchars("$title, by $author") . '</h2>';
}

function sign_in(string $card, string $pin, string $secret): bool
{
    $ldap = ldap_connect('ldaps://ldap.library.internal');
    ldap_set_option($ldap, LDAP_OPT_PROTOCOL_VERSION, 3);
    ldap_set_option($ldap, LDAP_OPT_NETWORK_TIMEOUT, 3);
    if (!ldap_bind($ldap, 'cn=opac,dc=library', $secret)) {
        ldap_get_option($ldap, LDAP_OPT_DIAGNOSTIC_MESSAGE, $detail);
        throw new UpstreamError(trim('directory: ' . ldap_error($ldap) . " $detail"));
    }
    $filter = '(uid=' . ldap_escape($card, '', LDAP_ESCAPE_FILTER) . ')';
    $found = ldap_get_entries($ldap, ldap_search($ldap, 'dc=library', $filter, ['cn']));
    return $found['count'] === 1 && $pin !== '' && @ldap_bind($ldap, $found[0]['dn'], $pin);
}

function serve(string $page, array $settings): int
{
    if ($page === '/search') {
        $books = api('catalog', '/search?q=' . urlencode($_GET['q']))['books'];
        foreach (array_slice($books, 0, (int) $settings['results_per_page']) as $book) {
            echo heading($book['title'], $book['author']);
            if ($settings['version'] === '4.8.0') {
                echo base64_encode(jacket($book['id']));
            }
        }
        return 200;
    }
    if ($page === '/title') {
        $book = api('catalog', '/books/' . (int) $_GET['id']);
        echo heading($book['title'], $book['author']), base64_encode(jacket($book['id']));
        echo api('circulation', "/copies/{$book['id']}")['available'], ' on the shelf';
        return 200;
    }
    if ($page === '/login') {
        if (!sign_in($_POST['card'], $_POST['pin'], $settings['ldap_password'])) {
            error_log("NOTICE sign-in refused for card {$_POST['card']}");
            return 401;
        }
        session_start();
        $_SESSION['card'] = (int) $_POST['card'];
        return 200;
    }
    session_start();
    if (!isset($_SESSION['card'])) {
        return 401;
    }
    $account = api('circulation', "/loans/{$_SESSION['card']}", $page === '/renew' ? [CURLOPT_POSTFIELDS => ''] : []);
    echo count($account['loans']), ' loans, fines ';
    echo $settings['version'] === '4.7.0' ? numfmt_create('en_GB', 2)->format($account['fines']) : $account['fines'];
    return 200;
}

ob_start();
$page = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
try {
    http_response_code(serve($page, $settings));
} catch (UpstreamError $error) {
    error_log("ERROR $page failed: {$error->getMessage()}");
    http_response_code(502);
}
