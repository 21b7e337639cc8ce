export { Forms, formTokenField } from './forms.js';
export { type Content, type Html, html, untrusted, withVisibleControls } from './html.js';
export { PageRoute } from './page-route.js';
export { PAGE_HEADERS, Pages } from './pages.js';
export { CALLBACK_PATH, ProviderCallback, providerRefused } from './provider-callback.js';
export { addressOf, PublicAddress } from './public-address.js';
export { SealedCookies } from './sealed-cookies.js';
export { ADMIN, type Person, type Session, Sessions, type Visitor } from './sessions.js';
export { WebModule } from './web.module.js';
