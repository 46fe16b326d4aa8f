import { testRuleLevels } from '../support/rule-levels.ts';

testRuleLevels('publishes', [
  ['medium', 'npm publish'],
  ['medium', 'glab release create v1.0.0'],
  ['medium', 'gh release edit v1.0.0 --draft=false'],
  ['medium', 'gh api repos/acme/shop/releases -f tag_name=v1.0.0'],
  ['medium', 'git push origin main v1.2.3'],
  ['medium', 'git push --tags'],
  ['medium', 'gh repo create shop --public --source . --push'],
  ['low', 'docker push localhost:5000/shop'],
  ['low', 'npm publish --registry http://localhost:4873'],
  ['none', 'git push -u origin alex/v0.3.4-changelog'],
  ['none', 'gh release create v1.0.0 -d'],
  ['none', 'gh api -X GET repos/acme/shop/releases -f per_page=5'],
  ['none', 'git push origin chore/bump-v1.2.3'],
  ['none', 'git push origin --delete v1.2.3'],
  ['none', 'cargo publish -n'],
  ['none', 'npm publish -h'],
]);
