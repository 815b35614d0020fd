// One line for each sender. The credential, the outputs, the samples and the command follow from it.
export { hmac } from './hmac';
export { shop } from './shop';
export { shopify } from './shopify';
export { standardWebhooks } from './standardWebhooks';
export { stripe } from './stripe';
export { woocommerce } from './woocommerce';
